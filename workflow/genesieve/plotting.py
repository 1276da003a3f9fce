"""The one style of all figures."""

import logging
import warnings
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

logger = logging.getLogger(__name__)

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW, BLACK, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#000000", "#999999"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY, YELLOW)

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.titlesize": 12,
    "font.size": 10,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals want text that stays editable
    "savefig.dpi": 150,
}


def new_figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Return a figure of ``size`` inches and its axes; ``options`` go to ``Figure.subplots``."""
    mpl.rcParams.update(_STYLE)
    figure = Figure(figsize=size or (2 + 4.4 * columns, 0.8 + 3.4 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def save_figure(figure: Figure, paths: Iterable[str | PathLike[str]]) -> None:
    """Save in the format of each path's suffix, without a date, so that redrawing is repeatable."""
    for axis in figure.findobj(mpl.axis.Axis):
        axis.get_majorticklabels()  # ticks have no text until asked for it
    texts = figure.findobj(Text)
    for text in texts:
        # Dollar signs in users' names are not mathematics; those in log-axis ticks are.
        if "\\mathdefault" not in text.get_text() and "$" in text.get_text():
            text.set_parse_math(False)
    _add_fonts(texts)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        for path in paths:
            undated = {"CreationDate": None} if Path(path).suffix == ".pdf" else {}
            figure.savefig(path, metadata=undated)
            figure.set_layout_engine("none")  # the layout is settled; solving it again is slow


def _add_fonts(texts: list[Text]) -> None:
    """Give the texts further fonts for the characters that the usual one lacks, such as Chinese."""
    characters = {letter for text in texts for letter in text.get_text() if letter.isprintable()}
    missing = characters - _drawn_by(font_manager.FontProperties(), characters)
    families = []
    for family in _installed_families() if missing else []:
        if missing and (drawn := _drawn_by(font_manager.FontProperties(family=[family]), missing)):
            families.append(family)
            missing -= drawn
    # Such fonts seldom have a bold face, which Matplotlib would say for every text.
    logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)
    for text in texts:
        if families and not text.get_text().isascii():
            text.set_fontfamily([*text.get_fontfamily(), *families])
    if missing:
        logger.warning(
            "No font on this machine has %s, so the figure shows boxes. Install one, such as "
            "Noto Sans for that script, and draw it again.",
            " ".join(sorted(missing)[:5]),
        )


def _installed_families() -> list[str]:
    """Return the families with a plain face, those without serifs first."""
    manager = font_manager.fontManager
    # Matplotlib lists the fonts once, and so misses any that were installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # bitmap fonts, and damaged ones
            manager.addfont(path)
    names = {
        font.name
        for font in manager.ttflist
        if font.style == "normal" and font.weight in (400, 500) and Path(font.fname).is_file()
        # These have every character, as a box.
        if not font.name.replace(" ", "").lstrip(".").startswith("LastResort")
    }
    return sorted(names, key=lambda name: ("Sans" not in name, name))


def _drawn_by(properties: font_manager.FontProperties, characters: set[str]) -> set[str]:
    font = font_manager.get_font(font_manager.findfont(properties))
    return {letter for letter in characters if font.get_char_index(ord(letter))}
