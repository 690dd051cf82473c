"""The pictures that a cell names, and those that a second table lists by id."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.importing.listing import ImportOptions, Picture, is_url, squeeze
from artglance_server.importing.mapping.cells import flag_of, nulls_of
from artglance_server.importing.mapping.columns import KEYS, bare, map_columns, recognize
from artglance_server.importing.sources.folders import SUFFIXES
from artglance_server.importing.sources.tables import Table, read_table

# Commas, semicolons and spaces also occur inside names. They separate only between whole ones.
_ENDING = "|".join(f"(?<={re.escape(suffix)})" for suffix in SUFFIXES)
_GAP = r"""["']?[;,\s]+["']?"""
_BETWEEN = re.compile(
    rf"{_GAP}(?=https?://)|(?:{_ENDING}){_GAP}(?=$|[^=]*(?:{_ENDING})(?:$|[\"';,\s]))", re.I
)
_MAY_HOLD_SEVERAL = re.compile(r"[|;,\s^\[]")
_ORDER = ("sequence", "order", "displayorder", "sortorder", "rank", "position")
_PRIMARY = ("viewtype", "primary", "isprimary", "primarydisplay")


def pictures_in(cell: str, heading: str, place: str) -> list[Picture]:
    names = [cell]
    if _MAY_HOLD_SEVERAL.search(cell):
        cell = re.sub(r"""^\[["'](.*)["']\]$""", r"\1", cell)  # a list, as a script prints one
        parts = re.split(r"[|\n]|\^\^", cell)
        names = [name.strip(" ;") for part in parts for name in _BETWEEN.split(part.strip())]
    return [_picture(name, heading, place) for name in names if name and name not in nulls_of("")]


def _picture(name: str, heading: str, place: str) -> Picture:
    is_service = "iiif" in heading.lower() and not name.lower().endswith(SUFFIXES)
    if (is_service or name.endswith("/info.json")) and is_url(name):
        service = name.removesuffix("/info.json").rstrip("/")
        return Picture(f"{service}/full/full/0/default.jpg", place, service)
    return Picture(name, place)


def read_image_table(
    path: Path, works: Table, id_column: int | None, options: ImportOptions
) -> tuple[int, dict[str, list[Picture]]]:
    """The column of `works` that the table refers to, and the pictures for each of its values."""
    if not path.is_file():
        raise InvalidError(f"There is no {path}. Check the path, or mount the share.")
    table = read_table(path, replace(options, columns={}, remembered={}, sheet=None))
    images = [at for at, name in map_columns(table.headings, {}) if name in ("image", "link")]
    images.sort(key=lambda at: (recognize(table.headings[at]) or ("",))[0] != "image")
    joined = _join(table, works, id_column)
    if not images or joined is None:
        raise InvalidError(
            f"{path.name} needs a column of images, and a column of ids that the sheet has too, "
            "such as Object ID."
        )
    headings = [squeeze(heading) for heading in table.headings]

    def order(cells: list[str]) -> tuple[bool, int]:
        named = dict(zip(headings, cells, strict=False))
        said = [named[name].lower() for name in _PRIMARY if name in named]
        number = next((named[name] for name in _ORDER if name in named), "")
        primary = any(text == "primary" or flag_of(text) for text in said)
        return not primary, int(number) if number.isdecimal() else 0

    found: dict[str, list[Picture]] = defaultdict(list)
    for row in sorted(table.rows, key=lambda row: order(row.cells)):
        place = f"{path.name}, {table.unit} {row.line}"
        if row.fault or len(row.cells) <= max(images[0], joined[0]):
            raise InvalidError(f"{place}: {row.fault or 'it is cut short. Export it again.'}")
        named = pictures_in(row.cells[images[0]], table.headings[images[0]], place)
        found[row.cells[joined[0]]] += named
    found.pop("", None)
    return joined[1], found


def _join(table: Table, works: Table, id_column: int | None) -> tuple[int, int] | None:
    """A bare "id" comes last, as it may number the images themselves."""
    theirs = [squeeze(bare(heading)) for heading in works.headings]
    own_number = next((theirs.index(key) for key in KEYS if key in theirs), id_column)
    pairs = []
    for at, heading in enumerate(table.headings):
        name = squeeze(bare(heading))
        if (recognize(heading) or ("",))[0] == "id":
            other = own_number if name in KEYS[:-1] else id_column
            other = theirs.index(name) if name in theirs else other
            pairs += [] if other is None else [(name == "id", at, other)]
    return min(pairs)[1:] if pairs else None
