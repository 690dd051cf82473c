"""What a photo is known to show, and the scoring of an answer against that."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.importing.listing import ImportOptions, Listing
from artglance_server.importing.mapping.columns import map_columns
from artglance_server.importing.sources import folders
from artglance_server.importing.sources.tables import read_table

UNKNOWN = ("unknown", "none", "-")
_OWN_COLUMNS = {name: name for name in ("expected", "main", "may_show", "painting")}


@dataclass(frozen=True)
class Labelled:
    path: Path
    expected: frozenset[str]
    """The catalogue's paintings that are in view."""
    main: frozenset[str]
    """Those of them that may come first."""
    may_show: frozenset[str] = frozenset()
    """Neighbours, which count neither for nor against."""
    absent: frozenset[str] = frozenset()
    """Labels that are not in the catalogue. They count as unknown works, but may be misspelt."""

    @classmethod
    def from_row(cls, row: Mapping[str, str], folder: Path = Path()) -> "Labelled":
        """From a row of a benchmark's sheet, where spaces separate the ids."""
        ids = (frozenset(row[name].split()) for name in ("expected", "main", "may_show"))
        return cls(folder / row["image"], *ids)

    def is_first(self, named: Sequence[str]) -> bool:
        """Whether the first painting named is a main one."""
        return bool(named) and named[0] in self.main

    def wrong(self, named: Iterable[str]) -> set[str]:
        """The wrong names: those of paintings that are not in the photo."""
        return set(named) - self.expected - self.may_show


def read_labels(
    source: Path, known_ids: Collection[str], encoding: str = "utf-8"
) -> list[Labelled]:
    """From a sheet with `image` and `id` columns, or a folder of photos named by id."""
    if not source.exists():
        raise InvalidError(f"There is no {source}. Give a folder of photos or a CSV file.")
    read = _read_folder if source.is_dir() else _read_sheet
    if photos := read(source, known_ids, ImportOptions(_OWN_COLUMNS, encoding=encoding)):
        return photos
    raise InvalidError(f"{source} holds no photos. Check the path.")


def _read_folder(
    folder: Path, known_ids: Collection[str], options: ImportOptions
) -> list[Labelled]:
    files = folders.scan(folder, options, Listing())
    owners = {f: each for each, some in folders.match_by_id(files, known_ids).items() for f in some}
    by_name = {fold(each): each for each in known_ids}
    photos = []
    for file, location in files.items():
        if any(fold(part).startswith(UNKNOWN[0]) for part in file.parts):
            shown: frozenset[str] = frozenset()
        elif owner := by_name.get(fold(file.parent.name)) or owners.get(file):
            shown = frozenset([owner])
        else:
            raise InvalidError(
                f"{file} is not named after a painting on view. Start its name with the id, "
                "or put it in a folder named after the id or named `unknown`."
            )
        photos.append(Labelled(Path(location), shown, shown))
    return photos


def _read_sheet(sheet: Path, known_ids: Collection[str], options: ImportOptions) -> list[Labelled]:
    table = read_table(sheet, options)
    columns = {name: at for at, name in map_columns(table.headings, options.columns)}
    label = next((name for name in ("expected", "id", "painting") if name in columns), None)
    if label is None or "image" not in columns:
        raise InvalidError(f"{sheet.name} needs two columns: image, and id (blank for unknown).")
    photos = []
    for row in table.rows:
        cells = {name: row.cells[at] for name, at in columns.items() if at < len(row.cells)}
        if row.fault or any(row.cells[len(table.headings) :]) or not cells.get("image"):
            fault = row.fault or "it does not fit the header, or names no photo. Correct it."
            raise InvalidError(f"{sheet.name}, line {row.line}: {fault}")
        expected, main, may_show = (
            _ids(cells.get(name, ""), known_ids)
            for name in (label, "main" if "main" in columns else label, "may_show")
        )
        held = frozenset(each for each in expected if each in known_ids)
        path = sheet.parent / cells["image"].replace("\\", "/")
        photos.append(Labelled(path, held, main & held, may_show, expected - held))
    return photos


def _ids(text: str, known_ids: Collection[str]) -> frozenset[str]:
    """Spaces separate ids too, except in an id that the catalogue holds."""
    parts = [text] if text in known_ids else map(str.strip, re.split(r"[|;\n]", text))
    ids = [each for part in parts for each in ([part] if part in known_ids else part.split())]
    return frozenset(each for each in ids if each in known_ids or each.lower() not in UNKNOWN)
