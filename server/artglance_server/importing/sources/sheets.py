"""Read a collection system's sheet, and find its images."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.fields import check_id, natural_order
from artglance_server.importing.images.locate import as_path, locate_images
from artglance_server.importing.listing import (
    DAYS,
    EXTRA,
    ImportOptions,
    Item,
    Listing,
    Picture,
    Remark,
    squeeze,
)
from artglance_server.importing.mapping import places
from artglance_server.importing.mapping.artists import qualifier_in
from artglance_server.importing.mapping.cells import nulls_of
from artglance_server.importing.mapping.columns import (
    EXPORT_MARK,
    EXPORT_SUMS,
    EXPORT_VERSION,
    KEYS,
    bare,
    is_vague,
    map_columns,
    recognize,
)
from artglance_server.importing.mapping.conditions import row_filter
from artglance_server.importing.mapping.rows import Cells, SheetConventions, clean, fill_fields
from artglance_server.importing.recordings import locate_recordings
from artglance_server.importing.sources import folders
from artglance_server.importing.sources.grouping import add_rows
from artglance_server.importing.sources.image_tables import pictures_in, read_image_table
from artglance_server.importing.sources.row_lengths import RowLengths
from artglance_server.importing.sources.tables import Day, Number, Row, Table, read_table

Columns = list[tuple[int, str]]
"""The position of each column, and its field."""

_AS_TEXT = "The workbook holds it as a number, which drops final zeros. Format the column as Text."


def read_sheet(path: Path, options: ImportOptions, table: Table | None = None) -> Listing:
    """`table` is the file's content, if that has been read already."""
    table, listing = table or read_table(path, options), Listing()
    options = replace(options, columns=options.chosen_among(table.headings))
    columns = _columns(table, options)
    for at, name in columns:
        if name not in (EXPORT_MARK, EXPORT_SUMS):
            listing.mapping.setdefault(name, table.headings[at])
    extras = {squeeze(bare(table.headings[at])): name for at, name in columns if EXTRA in name}
    listing.key = next((extras[key] for key in KEYS if key in extras), "")
    _remark_on_table(table, path, listing)
    add_rows(listing, _items(table, columns, path, options, listing))
    if failures := listing.remarks.get(Remark.FAILURE):
        failures.sort(key=natural_order)  # by line
    locate_images(listing, path.resolve().parent, options)
    locate_recordings(listing, path.resolve().parent, options)
    return listing


def _items(
    table: Table, columns: Columns, path: Path, options: ImportOptions, listing: Listing
) -> Iterator[Item]:
    lengths = RowLengths(table, {at: name for at, name in columns if not name.startswith(EXTRA)})
    id_column = next((at for at, name in columns if name == "id"), None)
    image_columns = [(at, table.headings[at]) for at, name in columns if name == "image"]
    joined, listed = None, dict[str, list[Picture]]()
    if options.image_table:
        joined, listed = read_image_table(options.image_table, table, id_column, options)
    chosen = _chosen(table, columns, lengths, options, listing)
    rows = _cells(chosen, columns, path)
    loans = [
        name
        for name in DAYS
        if "loan" in squeeze(listing.mapping.get(name, "")) and name not in options.columns
    ]
    conventions = SheetConventions.of(rows, options.dates, loans)
    for row, cells in zip(chosen, rows, strict=True):
        item = Item("", f"{table.unit} {row.line}")
        for at, heading in image_columns:
            item.pictures += pictures_in(_cell(row, at), heading, item.place)
        if joined is not None:
            item.pictures += listed.get(_cell(row, joined), ())
        try:
            item.id = _id(cells, item, id_column is not None, path)
            if item.id in listing.items:  # a further row's blanks only repeat the first row
                for name in [each for each in ("on_view", "public") if cells.get(each) == ""]:
                    del cells[name]
                    item.defaults["hidden"] = True  # should it prove to be another work
            fill_fields(item, cells, conventions)
            _check_numeric_id(item, cells, listing)
        except InvalidError as error:
            listing.fail(item.place, error, item.id)
            listing.failed_ids.update([] if item.id else row.cells)
            continue
        if conventions.verbatim:
            item.exported = cells.get(EXPORT_SUMS, "")
            item.exported_keys = [as_path(picture.location).stem for picture in item.pictures]
        yield item


def _cell(row: Row, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def _chosen(
    table: Table, columns: Columns, lengths: RowLengths, options: ImportOptions, listing: Listing
) -> list[Row]:
    """The rows that are whole, and that --where takes."""
    meets, chosen = row_filter(options.where, table.headings, columns), []
    ids = [at for at, name in columns if name == "id"]
    for row in table.rows:
        try:
            if row.fault:
                raise InvalidError(row.fault)
            lengths.check(row)
        except InvalidError as error:
            at_end = bool(row.fault) and row is table.rows[-1]
            listing.complete &= not (at_end or lengths.is_cut_short(row) or not any(row.cells))
            listing.fail(f"{table.unit} {row.line}", error)
            listing.failed_ids.update(row.cells)
            continue
        if not options.where or meets(row.cells):
            chosen.append(row)
        else:
            listing.filtered_ids.update(_cell(row, at) for at in ids)
    return chosen


def _cells(chosen: list[Row], columns: Columns, path: Path) -> list[Cells]:
    # A row that stops short clears none of the later columns, but is not on view by them either.
    unsaid = {name: "" for _, name in columns if name in ("on_view", "public", EXPORT_MARK)}
    rows = [
        unsaid | {name: row.cells[at] for at, name in columns if at < len(row.cells)}
        for row in chosen
    ]
    if EXPORT_MARK not in unsaid:
        for cells in rows:
            clean(cells)
    elif any(cells[EXPORT_MARK] not in ("", EXPORT_VERSION) for cells in rows):
        raise InvalidError(f"A newer Artglance exported {path.name}. Upgrade to import it.")
    return rows


def _columns(table: Table, options: ImportOptions) -> Columns:
    present = {squeeze(heading) for heading in table.headings}
    for name, heading in options.columns.items():
        if heading and squeeze(heading) not in present:
            raise InvalidError(
                f"There is no column {heading!r} for {name}. "
                f"Choose one of: {', '.join(filter(None, table.headings))}."
            )

    def cells(at: int) -> set[str]:
        return {_cell(row, at) for row in table.rows} - {""}

    columns = map_columns(table.headings, options.columns)
    taken = {*options.columns, *(name for _, name in columns)}
    for index, (at, name) in enumerate(columns):
        if name not in options.columns and _only_a_namesake(name, partial(cells, at)):
            columns[index] = at, EXTRA + table.headings[at]
        elif name.startswith(EXTRA) or (name == "link" and name not in options.columns):
            field = _shown_by_cells(table.headings[at], partial(cells, at), taken)
            columns[index] = at, field or name
            taken.add(field)
    return [(at, name) for at, name in columns if table.headings[at] or cells(at)]


def _only_a_namesake(field: str, cells: Callable[[], set[str]]) -> bool:
    """A museum's own "Shape" may hold oval and round, and its "Details" a cataloguer's notes."""
    if field == "shape":
        words = {text.casefold() for text in cells() - nulls_of(field)}
        return bool(words - {"round"}) and "flat" not in words
    return field == "details" and bool(cells()) and not any(text[0] == "[" for text in cells())


def _shown_by_cells(heading: str, cells: Callable[[], set[str]], taken: set[str]) -> str:
    """The field of a column whose cells show what its heading does not."""
    if "image" not in taken and {text.lower().endswith(folders.SUFFIXES) for text in cells()} == {
        True
    }:
        return "image"
    if places.is_location_heading(heading) and not {"room", "on_view"} & taken:
        return "room" if any(map(places.says_not_on_view, cells())) else ""
    if re.search("status|display|view", heading, re.I) and "on_view" not in taken:
        return "on_view" if places.is_status(cells()) else ""
    if squeeze(heading) == "attribution" and "artist_prefix" not in taken:
        are_roles = all(qualifier_in(text).startswith(text) for text in cells())
        return "artist_prefix" if are_roles else ""
    return ""


def _remark_on_table(table: Table, path: Path, listing: Listing) -> None:
    for name, heading in listing.mapping.items():
        field = (recognize(heading) or ("",))[0]
        if name.startswith(EXTRA) and is_vague(heading) and field not in listing.mapping:
            text = f"if it is meant for visitors, map it once (--column {f'{field}={heading}'!r})."
            listing.remark(Remark.NOTE, f"The column {heading!r} is kept private", text)
    if unseen := [row.line for row in table.rows if row.out_of_sight]:
        text = (
            f"{len(unseen):,} rows are hidden in the workbook, as by a filter, from line "
            f"{unseen[0]} on. They were read like the rest; to leave rows out, use --where."
        )
        listing.remark(Remark.NOTE, path.name, text)


def _id(cells: Cells, item: Item, has_column: bool, path: Path) -> str:
    text = cells.get("id", "")
    if isinstance(text, Day):
        raise InvalidError(f"its id was turned into the date {text}. Format the column as Text.")
    if not has_column and item.pictures:
        text = as_path(item.pictures[0].location).stem
        item.spare_id = f"{path.stem}/{text}"
    if not text:
        raise InvalidError("it has no id. Fill that in, or remove the row.")
    return check_id(text.replace("\N{NO-BREAK SPACE}", " "))


def _check_numeric_id(item: Item, cells: Cells, listing: Listing) -> None:
    """As numbers, 1975.1 and 1975.10 are one id, and one painting would take the other's name."""
    if not isinstance(cells.get("id"), Number):
        return
    first = listing.items.get(item.id)
    if first and item.values.get("title") not in ("", first.values.get("title")):
        raise InvalidError(f"its id is also that of {first.place}. {_AS_TEXT}")
    if not any(_AS_TEXT in note for note in listing.remarks.get(Remark.NOTE, ())):
        listing.remark(Remark.NOTE, item.place, f"the id was read as {item.id}. {_AS_TEXT}")
