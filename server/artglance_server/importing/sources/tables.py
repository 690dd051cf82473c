"""Read a CSV, xlsx, JSON or LIDO file as a header and numbered rows of text."""

import codecs
import csv
import datetime
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from artglance_server.errors import InvalidError
from artglance_server.importing.listing import ImportOptions, squeeze
from artglance_server.importing.mapping.cells import unguard
from artglance_server.importing.mapping.columns import recognize
from artglance_server.importing.sources.json_records import Record, json_records, parse_json
from artglance_server.importing.sources.lido import lido_records

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows of titles and notes that may come before the header
MOST_HEADINGS = 2000  # with more, its keys are data and not headings
WORKBOOKS = (".xlsx", ".xlsm")
JSON = (".json", ".jsonld", ".jsonl", ".ndjson")
XML = (".xml", ".lido")

# The fields' own limits refuse one long cell; the csv module's would lose its place in the file.
csv.field_size_limit(1 << 30)


class Number(str):
    """A cell that the workbook holds as a fraction, which may have lost its final zeros."""


class Day(str):
    """A cell that the workbook holds as a date."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    fault: str = ""
    out_of_sight: bool = False
    """The workbook hides it, as a filter does."""


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[Row]
    """Those below the header that hold anything."""
    unit: str = "line"
    """What a row's number counts."""


def read_table(path: Path, options: ImportOptions) -> Table:
    """Of a file's possible separators or sheets, take the one with the most likely header."""
    if path.suffix.lower() in JSON:
        document = parse_json(read_text(path, options.encoding), path.name)
        return table_of(json_records(document), path.name, options)
    if path.suffix.lower() in XML:
        return table_of(lido_records(path), path.name, options)
    if path.suffix.lower() in WORKBOOKS:
        sheets = _read_workbook(path, options.sheet)
        rows = max(sheets, key=lambda rows: _find_header(rows, options)[0], default=[])
    else:
        lines = io.StringIO(read_text(path, options.encoding), newline=None).readlines()
        best = max(SEPARATORS, key=lambda each: _find_header(_parse(lines, each), options)[0])
        rows = list(_parse(lines, best))
    (score, _), at = _find_header(rows, options)
    if not score:
        first = next((" ".join(row.cells).strip() for row in rows if any(row.cells)), None)
        if first is None:
            raise InvalidError(f"{path.name} is empty. Export it again.")
        raise InvalidError(
            f"{path.name} has no header with an id or image column; it starts {first[:100]!r}. "
            "Add a header such as id,image,title, or name the column with --column id=HEADING."
        )
    headings = [" ".join(cell.split()) for cell in rows[at].cells]
    body = [row for row in rows[at + 1 :] if any(row.cells) or row.fault]
    return Table(headings, [row for row in body if row.cells != rows[at].cells])


def table_of(records: Iterable[Record], name: str, options: ImportOptions) -> Table:
    """What a record leaves out is blank."""
    found = list(records)
    headings = list(dict.fromkeys(heading for _, cells, _ in found for heading in cells))
    if len(headings) > MOST_HEADINGS or not _find_header([Row(0, headings)], options)[0][0]:
        raise InvalidError(
            f"{name} is not an IIIF manifest or collection, nor a list of works with an id or an "
            "image. If it is a list, name its id with --column id=HEADING."
        )
    rows = [
        Row(number, [cells.get(heading, "") for heading in headings], fault)
        for number, cells, fault in found
    ]
    return Table(headings, rows, "record")


def _find_header(rows: Iterable[Row], options: ImportOptions) -> tuple[tuple[int, int], int]:
    """How good the best header is (known headings, then all headings), and its position."""
    named = {**options.remembered, **options.columns}
    chosen = {squeeze(heading): name for name, heading in named.items() if heading}
    best = (0, 0), 0
    for at, row in enumerate(islice(rows, HEADER_WITHIN)):
        cells = [cell for cell in row.cells if 0 < len(cell) < 200]
        names = {chosen.get(squeeze(cell)) or (recognize(cell) or ("",))[0] for cell in cells}
        score = len(names - {""}), len(cells)
        if names & {"id", "image"} and score > best[0] and not row.fault:
            best = score, at
    return best


def read_text(path: Path, encoding: str) -> str:
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InvalidError(f"{path.name} is neither CSV nor named .xlsx. Save it as one of them.")
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InvalidError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        cure = "utf-16" if wide else "cp1252 if it comes from Excel on Windows"
        raise InvalidError(
            f"{path.name}, line {line}: this is not {encoding.upper()} text. Nothing was changed. "
            f"Save it as CSV UTF-8, or name its encoding: --encoding {cure}."
        ) from None
    if data.startswith(codecs.BOM_UTF8) and not codecs.lookup(encoding).name.startswith("utf-8"):
        raise InvalidError(f"{path.name}, line 1: it is marked as UTF-8. Leave out --encoding.")
    if "\0" in text[:4]:
        raise InvalidError(
            f"{path.name}, line 1: this is not {encoding.upper()} text. "
            "Save it as CSV UTF-8, or try --encoding utf-16-le."
        )
    return text.lstrip("\ufeff").rstrip("\x1a")


def _parse(lines: list[str], separator: str) -> Iterator[Row]:
    """A row with a stray quote is reported, and reading goes on from the line after its start."""
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[at] for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                texts = map(str.strip, cells)
                yield Row(done + 1, list(map(unguard, texts) if "'" in "".join(cells) else texts))
                done = start + reader.line_num
        except csv.Error:
            cells = [cell.strip('" \n') for cell in lines[done].split(separator)]
            done += 1
            yield Row(done, cells, 'its quotes do not pair up. Write a quote inside a cell as "".')


def _read_workbook(path: Path, name: str | None) -> list[list[Row]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things unread
            book = openpyxl.load_workbook(path, data_only=True)
    except Exception as error:  # the zip, XML and openpyxl layers each have their own
        raise InvalidError(
            f"{path.name} cannot be read as a workbook ({error}). "
            "Save it again as .xlsx, without a password."
        ) from None
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if name is not None:
        sheets = [sheet for sheet in book.worksheets if sheet.title.casefold() == name.casefold()]
        if not sheets:
            raise InvalidError(f"There is no sheet {name!r}. Choose one of {book.sheetnames}.")
    return [_sheet_rows(sheet) for sheet in sheets]


def _sheet_rows(sheet: Any) -> list[Row]:
    # The public iterator makes every empty cell up to the last formatted one, maybe a billion.
    texts = {at: _shown(cell) for at, cell in sheet._cells.items() if cell.value is not None}
    width = max((column for _, column in texts), default=0)
    hidden = {line for line, about in sheet.row_dimensions.items() if about.hidden}
    lines = sorted({line for line, _ in texts})
    rows = {line: Row(line, [""] * width, out_of_sight=line in hidden) for line in lines}
    for (line, column), text in texts.items():
        rows[line].cells[column - 1] = text
    for merged in sheet.merged_cells.ranges:
        if shared := texts.get((merged.min_row, merged.min_col)):
            for line in rows.keys() & range(merged.min_row, merged.max_row + 1):
                rows[line].cells[merged.min_col - 1] = shared
    return list(rows.values())


def _shown(cell: Any) -> str:
    """The text that the user sees in a cell, as far as it matters: 007, 1975.10, a day."""
    value = cell.value
    if isinstance(value, datetime.datetime):
        return Day(value.isoformat(" ").removesuffix(" 00:00:00"))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return unguard(re.sub(r"(_x000D_|\r)\n?", "\n", str(value)).strip())
    if digits := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format):
        decimals = len(digits[2] or "")
        if round(value, decimals) == value:
            return f"{value:0{len(cell.number_format)}.{decimals}f}"
    return str(int(value)) if value == int(value) else Number(f"{value:.15g}")
