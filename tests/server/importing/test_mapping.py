"""What the cells of museums' exports mean, with no catalogue involved."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from artglance_server.errors import InvalidError
from artglance_server.importing.listing import ImportOptions, Remark
from artglance_server.importing.mapping.artists import artist_line
from artglance_server.importing.sources.image_tables import pictures_in
from artglance_server.importing.sources.sheets import read_sheet
from tests.server.importing.conftest import values
from tests.server.importing.test_sheets import as_csv, as_workbook, mapped


def column(read, heading, *cells):
    listing = read(as_csv([["id", heading], *([str(n), text] for n, text in enumerate(cells))]))
    return listing, list(listing.items.values())


def status(items):
    return [(bool(i.values.get("hidden") or i.off_view), i.values.get("room")) for i in items]


@pytest.mark.parametrize("last", ["Yes", "No", "FALSE", "nein", "Not on view", "NULL"])
@pytest.mark.parametrize("blank", ["", " ", "NULL"])
def test_a_blank_is_off_view_whatever_the_other_rows_say(read, blank, last):
    _, items = column(read, "On View", "Yes", blank, last)
    assert [item.values["hidden"] for item in items] == [False, True, last != "Yes"]


def test_an_on_view_column_of_rooms_gives_both(read):
    _, items = column(read, "OnView", '"MoMA, Floor 5, 501"', "", "Rotunda", "Depot 3", "No")
    assert status(items)[:2] == [(False, "MoMA, Floor 5, 501"), (True, "")]
    _, items = column(read, "On display", "1", "2.0", "", "Rotunda", "12")
    assert status(items)[2:] == [(True, ""), (False, "Rotunda"), (False, "12")]
    assert status(items)[:2] == [(False, "1"), (False, "2")]


@pytest.mark.parametrize("text", ["maybe", "?", "TBC", "from 2031-01-01", "ask Anna"])
def test_an_unclear_status_is_neither_a_room_nor_a_yes(read, text):
    listing, items = column(read, "On View", "Yes", "No", text)
    assert (len(items), len(listing.remarks[Remark.FAILURE])) == (2, 1)


@pytest.mark.parametrize(
    "text",
    [
        *("Not on View", "NOT ON DISPLAY", "not currently on view", "Off view", "In storage"),
        *("Nicht ausgestellt", "Zentraldepot, Regal 4", "Non exposé", "En réserve", "Deposito"),
        *("No expuesto", "Niet te zien", "On loan to the Louvre"),
    ],
)
def test_not_on_view_among_rooms(read, text):
    _, items = column(read, "Gallery", "Room 2", text, "", "Visible Storage")
    assert status(items) == [(False, "Room 2"), (True, ""), (True, ""), (False, "Visible Storage")]


def test_a_location_is_a_room_only_where_it_is_written_for_visitors(read):
    _, items = column(read, "physical_location", "Gallery 5", "Not on View")
    assert status(items) == [(False, "Gallery 5"), (True, "")]
    _, items = column(read, "Location", "Gallery 5", "Safe 2")
    assert status(items) == [(False, None), (False, None)]


WHOLE = """id,image,title,room,Valuation,Notes
a,a.jpg,Mill,Room 1,90000,Old
{}
z,z.jpg,Sea,Room 2,1200000,
"""


@pytest.mark.parametrize(
    ("row", "room"),
    [
        ("b,b.jpg,Flowers,Room 3", "Room 3"),
        ("b,b.jpg,Flowers,Room 3,5000", "Room 3"),
        ("b,b.jpg", None),
        ("b,b.jpg,Flowers,250000,Torn", "refused"),
        ("b,b.jpg,Flowers,250000", "refused"),
        ("b,b.jpg,Flowers,EUR 2.5m,", "refused"),
        ("b,b.jpg,Room 3,250000,", "refused"),
        ("b,b.jpg,Flowers, wilted,Room 3,5000,", "refused"),
    ],
)
def test_a_row_of_the_wrong_length_is_read_only_if_that_is_certain(read, row, room):
    listing = read(WHOLE.format(row))
    assert values(listing, "room").get("b", "refused") == room
    assert ("cells under 6" in str(listing.remarks[Remark.FAILURE])) == (room == "refused")


def test_several_short_rows_do_not_vouch_for_each_other(read):
    listing = read(
        "id,title,room,Value\n1,A,12,250\n2,B,4000000\n3,C,90\n4,D,3,1000\n5,E,12\n6,F,1,2\n"
    )
    assert values(listing, "room") == {"1": "12", "4": "3", "5": "12", "6": "1"}
    assert len(read("id,title,room,Value\n1,A,12\n2,B,3\n").items) == 2


def test_a_status_column_is_known_by_its_cells(read):
    _, items = column(read, "Status", "On view", "Not on view", "", "In storage")
    assert [item.values["hidden"] for item in items] == [False, True, True, True]
    assert column(read, "Status", "Approved", "No")[1][0].values == {"extra:Status": "Approved"}


def test_a_further_row_for_a_view_need_not_repeat_the_status(read):
    assert values(read("id,image,On View\n1,a.jpg,yes\n1,b.jpg,\n"), "hidden") == {"1": False}


def test_a_spare_separator_on_every_line_hides_no_missing_cell(read):
    listing = read(WHOLE.format("b,b.jpg,Flowers,250000,Torn").replace("\n", ",\n"))
    assert list(listing.items) == ["a", "z"]


def test_a_sheet_that_drops_its_trailing_blanks_is_read(read):
    listing = read("id,title,Notes,On View\na,Mill,Old,yes\nb,Sea\nc,Sky,Torn\n")
    assert values(listing, "title") == {"a": "Mill", "b": "Sea", "c": "Sky"}
    assert values(listing, "hidden") == {"a": False, "b": True, "c": True}


@pytest.mark.parametrize("null", ["NULL", "null", "\\N", "#N/A", "nan", "None", "n/a"])
def test_a_word_for_nothing_is_no_artist(read, null):
    listing = read(f"id,artist,title\n1,{null},None\n")
    assert listing.items["1"].values == {"artist": "", "title": "None"}


def test_only_text_that_is_clearly_public_is_published_unasked():
    assert mapped("id,Title,Description,description_de") == [
        "id",
        "title",
        "description",
        "description@de",
    ]
    for heading in ("Description", "Beschreibung", "dcterms:description", "Description (French)"):
        assert mapped(f"Object Number,{heading}")[1] == f"extra:{heading}"
        assert mapped(f"id,Valuation,{heading}")[2] == f"extra:{heading}"
    assert mapped("Inv No,Description,Label Text")[1:] == ["extra:Description", "description"]
    assert mapped("Inv No,Description", "description=Description") == ["id", "description"]


@pytest.mark.parametrize(
    "headings",
    [
        "ObjectNumber,Title,DisplayName,Dated,FileName,ObjectID",
        "ObjObjectNumberTxt,ObjObjectTitleVrt,ObjPerAssociationRef,ObjDateVrt,MulOriginalFileTxt,Id",
        "Dublin Core:Identifier,Dublin Core:Title,Dublin Core:Creator,Dublin Core:Date,file,o:id",
        "dcterms:identifier,dcterms:title,dcterms:creator,dcterms:created,Media URL,Item Id",
        "dc.identifier,dc.title,dc.contributor.author,dc.date.created,filename,dc.subject",
        "accession_number,title,full_name,creation_date,image_url,id",
        "accession_number,title,creators,creation_date,image_web,id",
        "accessionnum,title,attribution,displaydate,iiifurl,objectid",
        "Inv.-Nr.,Titel,Künstler/in,Datierung,Bilddatei,Objekt-ID",
    ],
)
def test_the_headings_of_collection_systems(headings):
    assert mapped(headings)[:5] == ["id", "title", "artist", "date", "image"]
    assert mapped(headings)[5].startswith("extra:")


@pytest.mark.parametrize(
    ("name", "role", "line"),
    [
        ("Rubens", "after", "after Rubens"),
        ("Rubens", "printmaker", "Rubens"),
        ("Rubens", "Attributed", "Attributed to Rubens"),
        ("Rubens", "Workshop", "Workshop of Rubens"),
        ("Rubens", "Kopie nach", "Kopie nach Rubens"),
        ("Rubens", "formerly attributed to", "formerly attributed to Rubens"),
        ("After Rubens", "after", "After Rubens"),
        ("Galle|Rubens", "printmaker|after", "Galle; after Rubens"),
        ("Galle; Rubens", "graveur; d'après", "Galle; d'après Rubens"),
        ("Galle (Flemish, 1576-1650), printmaker; Rubens (after)", "", "Galle; after Rubens"),
        ("Blake, Robert", "", "Blake, Robert"),
        ("Domenikos Theotokopoulos (El Greco)", "", "Domenikos Theotokopoulos (El Greco)"),
    ],
)
def test_a_role_that_changes_whose_work_it_is_stays(name, role, line):
    assert artist_line(name, roles=role) == (line, True)


def test_a_role_that_could_be_anyones_is_a_guess(read):
    listing = read("id,full_name,role\n1,Galle|Rubens,after\n2,Galle|Rubens,printmaker\n")
    assert [item.guessed for item in listing.items.values()] == [["artist"], []]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>Boats &amp; <i>sea</i></p><p>Two</p>", "Boats & sea\nTwo"),
        ("One<BR>two<script>x()</script>", "One\ntwo"),
        ("Caf&eacute; &#8211; R&D;", "Café – R&D;"),
        ("&lt;em&gt;Mill&lt;/em&gt;", "Mill"),
        ("<untitled> a < b > c &copy 3", "<untitled> a < b > c &copy 3"),
    ],
)
def test_html_becomes_text(read, cell, text):
    assert values(column(read, "title", cell)[0], "title") == {"0": text}


def test_a_loan_that_is_over_hides_no_work_that_is_on_view(read):
    listing = read(
        "id,On View,Loan start,Loan end\n"
        "ours,yes,2019-01-01,2019-06-30\naway,no,2020-01-01,2999-01-01\nlent,yes,,2999-01-01\n"
    )
    assert values(listing, "show_until") == {"ours": None, "away": None, "lent": "2999-01-01"}
    assert values(read("id,Loan end\n1,2019-06-30\n"), "show_until") == {"1": "2019-06-30"}


def test_a_room_number_loses_its_point_among_named_rooms(read):
    _, items = column(read, "room", "19.0", "Foyer", "7,00", "2.1", "2.0")
    assert [item.values["room"] for item in items] == ["19", "Foyer", "7", "2.1", "2.0"]


@pytest.mark.parametrize("joint", [";", "; ", ",", ", ", " ", " | ", "\n", "^^"])
@pytest.mark.parametrize(
    "names",
    [
        ["https://a.test/full/!200,200/0/1", "http://a.test/2.jpg;v=1"],
        ["Mill, old.JPG", "b; c.tif"],
    ],
)
def test_several_addresses_in_a_cell(names, joint):
    assert [each.location for each in pictures_in(joint.join(names), "image", "")] == names


def test_rows_that_a_filter_hides_are_mentioned(read):
    def filtered(sheet):
        sheet.row_dimensions[3].hidden = True

    listing = read(as_workbook(change=filtered))
    assert len(listing.items) == 3
    assert "hidden in the workbook" in listing.remarks[Remark.NOTE][0]


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        (["OnView!="], "ab"),
        (["on view="], "c"),
        (["Class=PAINTING", "OnView!="], "a"),
        (["Class=Painting", "Class = Print"], "abc"),
        (["Class!=Painting", "Class!=Print"], ""),
        (["Highlight=yes"], "b"),
    ],
)
def test_where(read, where, ids):
    sheet = "id,OnView,Class,Highlight\na,1a,Painting,0\nb,2a,Print,TRUE\nc,NULL,Painting,\n"
    assert "".join(read(sheet, where=where).items) == ids


@pytest.mark.parametrize(("where", "message"), [("Floor=2", "no column"), ("id", "HEADING=VALUE")])
def test_a_mistaken_where_is_refused(read, where, message):
    with pytest.raises(InvalidError, match=message):
        read("id\n1\n", where=[where])


WORKS = [
    {
        "id": 7,
        "accession_number": "1950.10",
        "title": {"en": "Mill", "de": "Mühle"},
        "creators": [
            {"description": "Galle (Flemish, 1576-1650)", "role": "printmaker", "qualifier": None},
            {"name": "Rubens", "role": "artist", "qualifier": "after"},
            {"name": "A king", "role": "sitter"},
        ],
        "images": {"web": {"url": "https://a.test/1.jpg", "width": 900}},
        "description": "Probably fake.",
        "insurance": {"value": 9},
        "on_view": True,
    },
    {"id": 8, "accession_number": "2", "title": None, "creators": [], "images": ["a.jpg", "b.jpg"]},
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("works.json", json.dumps(WORKS, indent=1).replace('"1950.10"', "1950.10")),
        ("works.json", json.dumps({"info": {"total": 2}, "data": WORKS})),
        ("works.json", json.dumps({"7": WORKS[0], "8": WORKS[1]})),
        ("works.jsonl", "\r\n\r\n".join(map(json.dumps, WORKS))),
    ],
    ids=["list", "wrapped", "keyed", "lines"],
)
def test_json_with_nested_makers(read, name, text):
    listing = read(text, name)
    first, second = listing.items.values()
    assert (first.id, listing.key) == ("1950.10", "extra:id")
    assert {key: value for key, value in first.values.items() if "extra" not in key} == {
        "title": "Mill",
        "title@en": "Mill",
        "title@de": "Mühle",
        "artist": "Galle; after Rubens",
        "hidden": False,
    }
    assert first.pictures[0].location == "https://a.test/1.jpg"
    assert (len(second.pictures), second.values["hidden"]) == (2, True)


def test_json_lines_that_were_cut_short(read):
    listing = read('{"id": "a"}\n{"id": "b"}\n{"id": "c', "works.jsonl")
    assert (list(listing.items), listing.complete) == (["a", "b"], False)


_KEYS = st.sampled_from(
    ["id", "title", "creators", "name", "role", "images", "url", "en", "@value"]
)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a|<. ", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
)


@given(st.lists(st.dictionaries(_KEYS, _JSON), max_size=3))
def test_any_json_is_read(tmp_path_factory, works):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps([{"id": "first"}, *works]))
    assert "first" in read_sheet(path, ImportOptions()).items


LIDO = """<?xml version="1.0" encoding="ISO-8859-1"?>
<l:lidoWrap xmlns:l="http://www.lido-schema.org"><l:lido><l:lidoRecID>DE-1/77</l:lidoRecID>
<l:descriptiveMetadata xml:lang="de"><l:objectIdentificationWrap><l:titleWrap><l:titleSet>
<l:appellationValue l:pref="alternate">Alt</l:appellationValue>
<l:appellationValue l:pref="preferred">Mühle</l:appellationValue>
<l:appellationValue xml:lang="en">Mill</l:appellationValue></l:titleSet></l:titleWrap>
<l:repositoryWrap><l:repositorySet><l:workID>G 12</l:workID></l:repositorySet></l:repositoryWrap>
<l:objectDescriptionWrap><l:objectDescriptionSet><l:descriptiveNoteValue>Falsch?
</l:descriptiveNoteValue></l:objectDescriptionSet></l:objectDescriptionWrap>
</l:objectIdentificationWrap><l:eventWrap>
<l:eventSet><l:event><l:eventType><l:term>Erwerb</l:term></l:eventType><l:eventActor>
<l:displayActorInRole>Dealer</l:displayActorInRole></l:eventActor>
<l:eventDate><l:displayDate>1950</l:displayDate></l:eventDate></l:event></l:eventSet>
<l:eventSet><l:event><l:eventType><l:term>Herstellung</l:term></l:eventType><l:eventActor>
<l:actorInRole><l:actor><l:nameActorSet><l:appellationValue>Rubens</l:appellationValue>
</l:nameActorSet></l:actor><l:roleActor><l:term>Maler</l:term></l:roleActor>
<l:attributionQualifierActor>nach</l:attributionQualifierActor></l:actorInRole></l:eventActor>
<l:eventDate><l:date><l:earliestDate>1620</l:earliestDate><l:latestDate>1625</l:latestDate></l:date>
</l:eventDate><l:eventMaterialsTech><l:displayMaterialsTech>Öl</l:displayMaterialsTech>
</l:eventMaterialsTech></l:event></l:eventSet></l:eventWrap></l:descriptiveMetadata>
<l:administrativeMetadata><l:resourceWrap><l:resourceSet>
<l:resourceRepresentation l:type="image_thumb"><l:linkResource>s.jpg</l:linkResource>
</l:resourceRepresentation><l:resourceRepresentation l:type="image_master">
<l:linkResource>large.jpg</l:linkResource></l:resourceRepresentation>
</l:resourceSet></l:resourceWrap></l:administrativeMetadata></l:lido></l:lidoWrap>"""


def test_lido(read):
    item = read(LIDO.encode("latin-1"), "works.xml").items["G 12"]
    assert {name: text for name, text in item.values.items() if text and "extra" not in name} == {
        "title": "Mühle",
        "title@de": "Mühle",
        "title@en": "Mill",
        "artist": "nach Rubens",
        "date": "1620–1625",
        "medium": "Öl",
    }
    assert [Path(each.location).name for each in item.pictures] == ["large.jpg"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LIDO[:900], "not valid XML"),
        ("<works/>", "no LIDO records"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><lido>&e;</lido>', "not valid XML"),
    ],
    ids=["cut", "other", "entity"],
)
def test_xml_that_is_not_whole_lido_is_refused(read, text, message):
    with pytest.raises(InvalidError, match=message):
        read(text.encode("latin-1"), "works.xml")


def test_a_second_table_of_images_is_joined_by_the_systems_own_number(read, tmp_path):
    (tmp_path / "images.csv").write_text(
        "uuid,iiifurl,iiifthumburl,viewtype,sequence,depictstmsobjectid\n"
        "x,https://a.test/x,t,alternate,0,2\ny,https://a.test/y,t,primary,1,2\n"
    )
    sheet = "objectid,uuid,accessionnum,title\n1,x,2,Mill\n2,y,1942.9.1,Sea\n"
    listing = read(sheet, image_table=tmp_path / "images.csv")
    services = {i.id: [each.service for each in i.pictures] for i in listing.items.values()}
    assert services == {"2": [], "1942.9.1": ["https://a.test/y", "https://a.test/x"]}
