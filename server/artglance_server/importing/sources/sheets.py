"""Read a collection system's sheet, and find its images."""

import re
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.fields import check_id
from artglance_server.importing.images.locate import as_path, locate_images
from artglance_server.importing.listing import (
    EXTRA,
    ImportOptions,
    Item,
    Listing,
    Picture,
    Remark,
)
from artglance_server.importing.mapping.columns import (
    EXPORT_MARK,
    EXPORT_VERSION,
    map_columns,
    squeeze,
)
from artglance_server.importing.mapping.rows import SheetConventions, fill_fields
from artglance_server.importing.sources import folders
from artglance_server.importing.sources.tables import Day, Number, Row, Table, read_table


def read_sheet(path: Path, options: ImportOptions) -> Listing:
    table, listing = read_table(path, options), Listing()
    columns = _columns(table, options)
    for at, name in columns:
        listing.mapping.setdefault(name, table.headings[at])
    listing.mapping.pop(EXPORT_MARK, None)
    # A row that stops short says nothing of the later columns, so it clears none of them.
    rows = [
        {name: row.cells[at] for at, name in columns if at < len(row.cells)} for row in table.rows
    ]
    if any(cells.get(EXPORT_MARK, "") not in ("", EXPORT_VERSION) for cells in rows):
        raise InvalidError(f"A newer Artglance exported {path.name}. Upgrade to import it.")
    conventions = SheetConventions.of(rows, options.dates)
    for row, cells in zip(table.rows, rows, strict=True):
        item = Item("", f"line {row.line}")
        names = [
            name.strip()
            for at, field in columns
            if field == "image" and at < len(row.cells)
            for name in re.split(r"[|\n]", row.cells[at])
            if name.strip()
        ]
        try:
            _check_shape(row, table, listing)
            item.id = _id(cells, names, "id" in listing.mapping)
            fill_fields(item, cells, conventions, listing)
            _check_numeric_id(item, cells, listing)
        except InvalidError as error:
            listing.fail(item.place, error, item.id)
            listing.failed_ids.update([] if item.id else row.cells)
            continue
        item.pictures = [Picture(name, item.place) for name in dict.fromkeys(names)]
        listing.add(item)
    locate_images(listing, path.resolve().parent, options)
    return listing


def _columns(table: Table, options: ImportOptions) -> list[tuple[int, str]]:
    present = {squeeze(heading) for heading in table.headings}
    for name, heading in options.columns.items():
        if heading and squeeze(heading) not in present:
            raise InvalidError(
                f"There is no column {heading!r} for {name}. "
                f"Choose one of: {', '.join(filter(None, table.headings))}."
            )

    def cells(at: int) -> list[str]:
        return [row.cells[at] for row in table.rows if at < len(row.cells) and row.cells[at]]

    columns = map_columns(table.headings, options.columns)
    if not {"image"} & {*options.columns, *(name for _, name in columns)}:
        # Whatever its heading, a column of nothing but image names is the image column.
        for index, (at, name) in enumerate(columns):
            if name.startswith(EXTRA) or (name == "link" and name not in options.columns):
                texts = cells(at)
                if texts and all(text.lower().endswith(folders.SUFFIXES) for text in texts):
                    columns[index] = at, "image"
                    break
    return [(at, name) for at, name in columns if table.headings[at] or cells(at)]


def _check_shape(row: Row, table: Table, listing: Listing) -> None:
    width = len(table.headings)
    if row.fault:
        listing.complete &= row is not table.rows[-1]
        raise InvalidError(row.fault)
    if any(row.cells[width:]):
        raise InvalidError(
            f"it has {len(row.cells)} cells under {width} headings. "
            "Put quotes round text that holds the separator."
        )
    rows = table.rows
    if row is rows[-1] and len(row.cells) < width == min(len(r.cells) for r in rows[:-1] or [row]):
        listing.complete = False
        raise InvalidError(
            f"the last row has {len(row.cells)} of {width} cells. "
            "Remove it if it is a footer; otherwise the export was cut short."
        )


def _id(cells: dict[str, str], images: list[str], has_column: bool) -> str:
    text = cells.get("id", "")
    if isinstance(text, Day):
        raise InvalidError(f"its id was turned into the date {text}. Format the column as Text.")
    if not has_column and images:
        text = as_path(images[0]).stem
    if not text:
        raise InvalidError("it has no id. Fill that in, or remove the row.")
    return check_id(text.replace("\N{NO-BREAK SPACE}", " "))


def _check_numeric_id(item: Item, cells: dict[str, str], listing: Listing) -> None:
    """As numbers, 1975.1 and 1975.10 are one id, and one painting would take the other's name."""
    if not isinstance(cells.get("id"), Number):
        return
    cure = "The workbook holds it as a number, which drops final zeros. Format the column as Text."
    first = listing.items.get(item.id)
    if first and item.values.get("title") not in ("", first.values.get("title")):
        raise InvalidError(f"its id is also that of {first.place}. {cure}")
    if not any(cure in note for note in listing.remarks.get(Remark.NOTE, ())):
        listing.remark(Remark.NOTE, item.place, f"the id was read as {item.id}. {cure}")
