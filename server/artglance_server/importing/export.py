"""Write the catalogue as a sheet, images and recordings that import back whole."""

import csv
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from artglance.painting import recordings_in
from artglance_server.catalogue.ingest import fingerprint_of
from artglance_server.errors import InvalidError, NotFoundError
from artglance_server.fields import check_fields
from artglance_server.importing.listing import EXTRA, blank, flatten
from artglance_server.importing.mapping.cells import guard
from artglance_server.importing.mapping.columns import EXPORT_MARK, EXPORT_SUMS, EXPORT_VERSION
from artglance_server.importing.recordings import FOLDER
from artglance_server.store import Record, Store

SHEET = "catalogue.csv"
IMAGES = "images"
_MARKS = (EXPORT_SUMS, EXPORT_MARK)


def export(store: Store, folder: Path, advance: Callable[[int], None]) -> int:
    """Returns how many paintings it wrote. `advance` is given their total after each."""
    if folder.exists() and any(folder.iterdir()):
        raise InvalidError(f"{folder} is not empty. Export into a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold the private fields
    (folder / IMAGES).mkdir()
    rows, records = [], store.records()
    for record in records:
        rows += _export_painting(store, record, folder)
        advance(len(records))

    usual = ["id", "image", *flatten(check_fields({}))]
    others = {name for row in rows for name in row}.difference(usual, _MARKS)
    header = [*usual, *sorted(others, key=lambda name: (name.startswith(EXTRA), name)), *_MARKS]
    # Excel needs the BOM to read UTF-8. The sheet appears last, so an interrupted export has none.
    unfinished = folder / f"{SHEET}.part"
    with unfinished.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, header, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)
    unfinished.rename(folder / SHEET)
    return len({row["id"] for row in rows})


def _export_painting(store: Store, record: Record, folder: Path) -> list[dict[str, str]]:
    """One row for each reference, the cover first. Only that one carries the fields."""
    keys = sorted(
        (each.key for each in record.references), key=lambda key: key != record.cover_reference
    )
    try:
        masters = {f"{IMAGES}/{key}.jpg": store.master(key) for key in keys}
    except NotFoundError:  # a curator has just changed it
        now = store.records([record.id])
        return _export_painting(store, now[0], folder) if now else []
    for name, master in masters.items():
        (folder / name).write_bytes(master)
    for name, data in store.recordings.read_all(recordings_in(vars(record.fields))).items():
        (folder / FOLDER).mkdir(exist_ok=True)
        (folder / FOLDER / name).write_bytes(data)
    rows = [
        {"id": guard(record.id), "image": name, EXPORT_MARK: EXPORT_VERSION}
        | {EXPORT_SUMS: checksum(Path(name).name, fingerprint_of(master))}
        for name, master in (masters or {"": b""}).items()
    ]
    values = flatten(record.fields)
    for name, value in (values | {"artist": record.fields.artist.replace("|", r"\|")}).items():
        rows[0][name] = ("yes" if value else "no") if isinstance(value, bool) else guard(value)
    filled = {name: value for name, value in values.items() if value != blank(name)}
    for name, value in (filled | {"id": record.id}).items():
        rows[0][EXPORT_SUMS] += f" {checksum(name, value)}"
    return rows


def checksum(name: str, value: str | bool) -> str:
    """Lets an import tell a cell that was edited from one that is merely out of date."""
    text = re.sub(r"\r\n?", "\n", str(value))
    return f"{cell_mark(name)}{zlib.crc32(text.encode()):08x}"


def cell_mark(name: str) -> str:
    """How the checksums of one field begin."""
    return f"x{zlib.crc32(name.encode()):08x}"
