"""Reading sheets, with no catalogue involved."""

import csv
import datetime
import io
from pathlib import Path, PurePosixPath

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from artglance_server.errors import InvalidError
from artglance_server.importing.listing import ImportOptions, Remark
from artglance_server.importing.mapping.artists import artist_line
from artglance_server.importing.mapping.cells import guard, unguard
from artglance_server.importing.mapping.columns import map_columns, parse_choices
from artglance_server.importing.mapping.dates import order_of, read_day
from artglance_server.importing.sources.folders import match_by_id
from artglance_server.importing.sources.sheets import read_sheet
from tests.server.importing.conftest import values

ROWS = [
    ["id", "image", "title", "artist", "Value"],
    ["007", "a.jpg", 'Città; "vista", di sera', "Niccolò", "1,000"],
    ["1975.10", "b.jpg", "Two\nlines", "", ""],
    ["Инв. 7", "c.jpg", "'Songs'", "A\tB", "5"],
]


def as_csv(rows=ROWS, **format):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **format}).writerows(rows)
    return text.getvalue()


def as_workbook(rows=ROWS, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("Works")
    for row in rows:
        sheet.append(row)
    change(sheet)
    book.save(file)
    return file.getvalue()


SAVED = {
    "clean": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "bom": "\ufeff" + as_csv(),
    "crlf": as_csv().replace("\n", "\r\n"),
    "cr": as_csv().replace("\n", "\r"),
    "title": as_csv([["Inventory"], ["Exported 2027-01-02", "by id"], [], *ROWS]),
    "sep line": "sep=;\n" + as_csv(delimiter=";"),
    "blank rows": as_csv([ROWS[0], [], ROWS[1], [""] * 5, *ROWS[2:], []]),
    "header again": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "capitals": as_csv([["ID", " Image ", "TITLE", "Artist", "Value"], *ROWS[1:]]),
    "empty column": as_csv([[*row, ""] for row in ROWS]),
    "xlsx": as_workbook([["Inventory"], [], *ROWS]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved(read, tmp_path, way):
    listing = read(SAVED[way])
    found = [
        [item.id, item.pictures[0].location, *item.values.values()]
        for item in listing.items.values()
    ]
    assert found == [[row[0], str(tmp_path / row[1]), *row[2:]] for row in ROWS[1:]]
    assert list(listing.items["007"].values) == ["title", "artist", "extra:Value"]
    assert not listing.remarks


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,title\n1,a\n2,Città\n".encode("cp1252"), {}, "line 3.*--encoding cp1252"),
        ("id,title\n".encode("utf-16"), {}, "line 1.*--encoding utf-16"),
        ("id,title\n".encode("utf-16-le"), {}, "line 1.*--encoding utf-16-le"),
        ("\ufeffid,title\n", {"encoding": "cp1252"}, "marked as UTF-8"),
        ("id\n1\n", {"encoding": "klingon"}, "no encoding"),
        ("", {}, "is empty"),
        ("a,b\n1,2\n", {}, "no header with an id or image column"),
        ("id,b\n1,2\n", {"columns": {"room": "Saal"}}, "no column 'Saal'"),
        (b"\xd0\xcf\x11\xe0 an old workbook", {}, "Save it as"),
        (as_workbook()[:500], {}, "cannot be read as a workbook"),
        (as_workbook(), {"sheet": "Loans"}, "no sheet 'Loans'"),
        ("id,artglance_export\n1,2\n", {}, "newer Artglance"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(InvalidError, match=message):
        read(content, **options)


def test_a_named_encoding_is_used(read):
    listing = read("id,title\n1,Città\n".encode("cp1252"), encoding="cp1252")
    assert values(listing, "title") == {"1": "Città"}


def test_bad_rows_are_reported_by_line_and_the_rest_are_read(read):
    listing = read(
        'id,title,hidden\na,"Two\nlines",\nb,"Stray,\nc,One, two,no\n,No id,\nd,D,maybe\n'
        'e,"E",\nf,Cut sho'
    )
    assert values(listing, "title") == {"a": "Two\nlines", "e": "E"}
    reasons = [
        "4: its quotes",
        "5: it has 4 cells",
        "6: it has no id",
        "7 (d): hidden",
        "9: the last",
    ]
    for failure, reason in zip(listing.remarks[Remark.FAILURE], reasons, strict=True):
        assert failure.startswith(f"line {reason}")
    assert {"b", "c", "d", "f"} <= listing.failed_ids
    assert not listing.complete


def test_a_workbook_is_read_as_it_is_shown(read):
    def dress(sheet):
        sheet["A2"].number_format, sheet["A3"].number_format = "000", "0.00"
        sheet.merge_cells("C2:C3")

    day = datetime.datetime(2027, 2, 1)
    listing = read(
        as_workbook(
            [
                ["id", "title", "room", "show until", "on view"],
                [7, 1900, 12, day, True],
                [1975.1, "B", None, None, False],
                [1980.2, "C"],
                [1980.2, "Once 1980.20"],
                [day, "Once 1-2"],
            ],
            dress,
        )
    )
    assert values(listing, "room") == {"007": "12", "1975.10": "12", "1980.2": ""}
    assert listing.items["007"].values["show_until"] == "2027-02-01"
    assert values(listing, "hidden") == {"007": False, "1975.10": True, "1980.2": True}
    assert ["as Text" in failure for failure in listing.remarks[Remark.FAILURE]] == [True, True]


def mapped(headings, *choices):
    return [name for _, name in map_columns(headings.split(","), parse_choices(choices))]


def test_columns():
    assert mapped("id,Accession No.,Notes,artist_id") == [
        *("extra:id", "id", "extra:Notes", "extra:artist_id")
    ]
    assert mapped("id,Accession No.", "id=ID") == ["id", "extra:Accession No."]
    assert mapped("id,Where,Gallery", "Where=room") == ["id", "room", "extra:Gallery"]
    assert mapped("id,Description", "description=") == ["id", "extra:Description"]
    assert mapped("Image 1,Image 2,Thumbnail") == ["image", "image", "extra:Thumbnail"]
    assert mapped("Title,title_it,Description (German),title@pt-BR") == [
        *("title", "title@it", "description@de", "title@pt-br")
    ]
    with pytest.raises(InvalidError, match="FIELD=HEADING"):
        parse_choices(["colour=Red"])


def test_cards(read):
    listing = read(
        "id,Object Name,Title,Artist Prefix,Artist Display Name,On View\n"
        "1,Print,,Attributed to,Hals,x\n2,Print,Sea,,A|B,\n"
    )
    assert values(listing, "title") == {"1": "Print", "2": "Sea"}
    assert values(listing, "artist") == {"1": "Attributed to Hals", "2": "A; B"}
    assert values(listing, "hidden") == {"1": False, "2": True}


def test_whole_rooms_lose_the_point_that_a_program_gave_them(read):
    assert values(read("id,room\n1.0,12.0\n2,\n"), "room") == {"1.0": "12", "2": ""}
    assert values(read("id,room\n1,2.0\n2,2.1\n"), "room") == {"1": "2.0", "2": "2.1"}


@pytest.mark.parametrize(
    ("cells", "line", "certain"),
    [
        (("A|B", "Designed by| ", " | "), "Designed by A; B", True),
        (("A", "", "and workshop"), "A and workshop", True),
        (("A|B", "After", "", "Engraver|Artist"), "A; After B", True),
        (("A|B|C", "Printed by|Issued by", "", "Artist|Printer|Publisher"), None, True),
        (("A|B", "After", "", "Artist|Artist", "1680|1544"), "A; After B", False),
        (("King|A|A", "", "", "Sitter|Artist|Printer"), "A", True),
    ],
)
def test_a_prefix_stays_with_its_own_artist(cells, line, certain):
    assert artist_line(*cells) == (line or "A; Printed by B; Issued by C", certain)


@given(st.dates(datetime.date(1985, 1, 1), datetime.date(2060, 1, 1)))
def test_days_in_any_spelling(day):
    spellings = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y"]
    spellings += ["%Y-%m-%dT00:00:00Z", "%A, %d %B %Y", "%Y-%m-%d 12:00 AM"]
    assert {read_day(day.strftime(each), None) for each in spellings} == {day.isoformat()}
    assert read_day(f"{day.month}/{day.day}/{day.year}", "month-first") == day.isoformat()
    assert read_day(day.strftime("%d/%m/%y"), "day-first") == day.isoformat()


@pytest.mark.parametrize(
    ("month", "names"),
    [(2, "fév febbraio"), (3, "Mrz März maart mrt"), (7, "juil. luglio"), (9, "Sept setiembre")],
)
def test_months_in_other_languages(month, names):
    assert {read_day(f"5 {name} 2027", None) for name in names.split()} == {f"2027-{month:02}-05"}


def test_an_ambiguous_day_is_not_guessed(read):
    assert order_of(["01/02/2027", "25/03/2027", "03/25/2027"]) is None
    listing = read("id,show from,Loan End\n1,01/02/2027,25/03/2027\n2,46419,3 mars 2027\n")
    assert values(listing, "show_from") == {"1": "2027-02-01", "2": "2027-02-01"}
    assert values(listing, "show_until") == {"1": "2027-03-25", "2": "2027-03-03"}
    failures = read("id,show from\n1,01/02/2027\n2,March 2027\n").remarks[Remark.FAILURE]
    assert "--dates day-first" in failures[0]
    assert "not a day" in failures[1]


@given(st.text("0123456789.,-/'=+@eE ab"))
def test_guarded_text_comes_back(text):
    assert unguard(guard(text)) == text
    assert not guard(text).startswith(("=", "+", "-", "@"))


@given(st.text('id,;"\n\r\t1a|\\', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"id,image,artist,show from\n{text}")
    listing = read_sheet(path, ImportOptions())
    assert all(item.id == item.id.strip() != "" for item in listing.items.values())


@pytest.mark.parametrize(
    ("file", "owner"),
    [
        ("1975_1_180_recto.tif", "1975.1.180"),
        ("1975.1.180_2.tif", "1975.1.180"),
        ("1975-1-180.tif", "1975.1.180"),
        ("1975.1.180/front.tif", "1975.1.180"),
        ("1975_1_recto.tif", "1975.1"),
        ("rf1961_1.tif", "RF 1961/1"),
        ("A00001_8.jpg", "A00001"),
        ("49_95_870(1).jpg", "49.95.870(1)"),
        ("12-3.jpg", "12-3"),
        ("1975_1_1800.tif", None),
        ("1975_1_181.tif", None),
        ("1975_1_180_2.tif", None),
        ("1975.1.180.2.tif", None),
        ("1975_1_180a.tif", None),
        ("12_3.jpg", None),
        ("7.jpg", None),
    ],
)
def test_files_find_their_own_id_only(file, owner):
    ids = ["1975.1.180", "1975.1", "RF 1961/1", "A00001", "49.95.870(1)", "12-3", "12.3", "007"]
    assert list(match_by_id({PurePosixPath(file): file}, ids)) == ([owner] if owner else [])


def test_images_are_found_in_their_folder(read, museum):
    for name in ("2019/A.tif", "2020/b.tif", "c_recto.tif", "c_verso.tif", "d.tif", "spare.tif"):
        museum.image(f"scans/{name}", 1)
    listing = read(
        "id,image\na,S:\\Scans\\2019\\a.TIF\nb,b\nc,\nd,https://museum.invalid/1.jpg\ne,\n",
        images=museum.home / "scans",
        exclude=["VERSO"],
    )
    found = {i.id: [Path(p.location).name for p in i.pictures] for i in listing.items.values()}
    assert found == {"a": ["A.tif"], "b": ["b.tif"], "c": ["c_recto.tif"], "d": ["d.tif"], "e": []}
    assert listing.remarks == {Remark.UNUSED_FILE: ["spare.tif"]}
