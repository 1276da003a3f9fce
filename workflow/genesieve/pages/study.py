"""A study's page: one file that needs no network, and stays small however large the study."""

import base64
import json
import struct
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import itables.options

from genesieve.pages.content import Listing, Page, Picture
from genesieve.pages.environment import render
from genesieve.pages.listings import listing_content
from genesieve.results import read_result, read_summary

# With 1 MB for the table library, a page stays below 10 MB.
PICTURE_BYTES = 4_000_000
LISTING_BYTES = 4_000_000

_MAX_PAIRS = 1000
_MAX_VALUE_CHARACTERS = 2000
_SCREEN_PER_IMAGE_PIXEL = 0.7  # figures are saved at 150 dots an inch


def render_study(page: Page, record: dict[str, Any], folder: Path, files: Sequence[str]) -> str:
    """Return the page as HTML. `record` is the study's provenance, and `files` are its tables."""
    library = Path(itables.options.dt_bundle)  # DataTables
    settings = {key: value for key, value in record["settings"].items() if value is not None}
    summary = read_summary(folder / "summary.tsv")
    claims = read_result(folder / "claims.tsv", text=["claim", "measured", "verdict", "reason"])
    return render(
        "study.html",
        page=page,
        record=record,
        pictures=list(_embedded(page.pictures, folder / "figures")),
        listings=list(_fitted(page.listings)),
        files=[*files, "provenance.json"],
        claims=claims[claims["verdict"] != "not testable"].to_dict("records"),
        summary=_pairs({item.replace("_", " "): value for item, value in summary.items()}),
        settings=_pairs(settings),
        inputs=_pairs(record["inputs"]),
        library_script=base64.b64encode(library.read_bytes()).decode(),
        library_style=library.with_suffix(".css").read_text("utf-8"),
    )


def _embedded(
    pictures: Sequence[Picture], folder: Path
) -> Iterator[tuple[Picture, dict[str, Any] | None]]:
    """Each picture with its image while there is room; later ones have only their links."""
    room = PICTURE_BYTES
    for picture in pictures:
        png = (folder / f"{picture.stem}.png").read_bytes()
        data = base64.b64encode(png).decode()
        if len(data) > room:
            yield picture, None
            continue
        room -= len(data)
        width, height = (
            round(n * _SCREEN_PER_IMAGE_PIXEL) for n in struct.unpack(">II", png[16:24])
        )
        yield picture, {"data": data, "width": width, "height": height}


def _fitted(listings: Sequence[Listing]) -> Iterator[tuple[Listing, dict[str, Any], int]]:
    """Each listing with its content and its full number of rows. None takes all the room."""
    room = LISTING_BYTES
    for listing in listings:
        content, size = listing_content(listing, room if listing is listings[-1] else room * 3 // 4)
        room -= size
        yield listing, content, listing.total or len(listing.rows)


def _pairs(items: dict[str, Any]) -> list[tuple[str, str]]:
    pairs = []
    for name, value in islice(items.items(), _MAX_PAIRS):
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        pairs.append(
            (name, text[:_MAX_VALUE_CHARACTERS] + "…" * (len(text) > _MAX_VALUE_CHARACTERS))
        )
    return pairs
