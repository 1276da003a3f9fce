import warnings

import matplotlib as mpl
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from genesieve.plotting import new_figure, save_figure


def test_users_names_are_drawn_as_they_are_written(tmp_path):
    figure, axes = new_figure()
    axes.barh(["$tick_$", "plain"], [1, 1000], log=True, label="$legend_$")
    axes.set_title("$title$")
    axes.legend()
    with mpl.rc_context({"svg.fonttype": "none"}):
        save_figure(figure, [tmp_path / "figure.svg"])
    drawn = (tmp_path / "figure.svg").read_text()
    for name in ("$tick_$", "$legend_$", "$title$"):
        assert f">{name}</text>" in drawn
    assert "mathdefault{10^{2}}$</text>" not in drawn


RARE = "\U00030000"  # a Chinese character that hardly any font has


@pytest.fixture
def newly_installed_font(tmp_path, monkeypatch):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 800))
    pen.lineTo((1000, 0))
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "rare"])
    builder.setupCharacterMap({ord(RARE): "rare"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "rare": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "rare": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "A Sans", "styleName": "Regular", "psName": "ASans"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "a.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "a.ttf")])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", font_manager.fontManager.ttflist[:])


def test_names_are_drawn_with_a_font_that_has_them(newly_installed_font, tmp_path, caplog):
    figure, axes = new_figure()
    axes.barh([RARE, "plain"], [1, 2])
    save_figure(figure, [tmp_path / "figure.pdf"])
    drawn = (tmp_path / "figure.pdf").read_bytes()
    assert b"ASans" in drawn
    assert b"LastResort" not in drawn
    assert not caplog.records


def test_characters_without_a_font_give_one_warning(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("genesieve.plotting._installed_families", list)
    figure, axes = new_figure()
    axes.set_title("\u80bf\u7624\u7ec4\u7ec7")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        save_figure(figure, [tmp_path / "figure.png", tmp_path / "figure.pdf"])
    (record,) = caplog.records
    assert "No font on this machine" in record.message
