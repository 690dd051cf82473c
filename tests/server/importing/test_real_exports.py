"""Museums' own sheets and manifests, with every address pointed at the test's server."""

import json
import re

import pytest

from artglance_server.importing.listing import ImportOptions, Remark, flatten
from artglance_server.importing.sources.sheets import read_sheet
from tests.server.samples import picture


@pytest.fixture
def rehosted(shared, site, tmp_path):
    def rehosted(name):
        content = (shared / "catalogues" / name).read_bytes()
        path = tmp_path / name.rpartition("/")[2]
        path.write_bytes(re.sub(rb"https?://", f"{site.url}/".encode(), content))
        return path

    info = json.dumps({"width": 4096, "height": 3072}).encode()
    site.answer = lambda path: info if path.endswith(".json") else picture(len(path) % 3)
    return rehosted


def assert_card(values, **expected):
    assert {name: values[name] for name in expected} == expected


def test_the_met(rehosted, site):
    listing = read_sheet(rehosted("met_sample.csv"), ImportOptions())
    assert len(listing.items) == 200
    assert not listing.remarks[Remark.FAILURE]
    assert_card(
        listing.items["49.95.870(1)"].values,
        artist="After Jan van der Straet, called Stradanus; Jan Collaert I; Philips Galle",
        date="ca. 1600",
        medium="Engraving",
        credit="The Elisha Whittelsey Collection, The Elisha Whittelsey Fund, 1949",
        link=f"{site.url}/www.metmuseum.org/art/collection/search/659729",
    )
    assert_card(listing.items["34.141.1"].values, title="Figure", artist="")
    assert {
        "Antoine de Marcenay de Ghuy; After Joseph Vernet",
        "Léon Davent; After Giulio Romano",
        "Blanche Grambs; Published by WPA",
        "Attributed to John Thomson",
    } <= {item.values["artist"] for item in listing.items.values()}
    assert "50.60" in listing.items


def test_the_met_saved_by_excel(rehosted, museum):
    sheet = rehosted("met_semicolon_resaved.csv")
    assert "line 2" in museum.run("import", sheet, status=1)
    assert not museum.data.exists()
    museum.image("scans/67_265_9_recto.tif", 0)
    text = museum.run("import", sheet, "--encoding", "cp1252", "--images", museum.home / "scans")
    assert "1 added, 0 changed, 0 unchanged, 199 with no image." in text
    values = flatten(museum.records()["67.265.9"].fields)
    assert_card(values, title="Two-and-a-Half Dollar Coin", date="1909–27", medium="Gold")
    assert values["extra:Object ID"] == "3"


def test_tate(rehosted, museum):
    sheet = rehosted("tate_artwork_data_early.csv")
    assert len(read_sheet(sheet, ImportOptions()).items) == 200
    sheet.write_bytes(b"".join(sheet.read_bytes().splitlines(keepends=True)[:5]))
    museum.run("import", sheet)
    values = flatten(museum.records()["A00003"].fields)
    assert_card(values, artist="Blake, Robert", date="?c.1785")
    assert values["credit"] == "Presented by Mrs John Richmond 1922"


def test_manifests(rehosted, museum, site):
    for name in ("v2_artic_seurat", "v3_vam_ocean_liners"):
        museum.run("import", rehosted(f"iiif/{name}.json"))
    cards = {each: flatten(record.fields) for each, record in museum.records().items()}
    assert_card(
        cards["1926.224"],
        title="A Sunday on La Grande Jatte — 1884",
        artist="Georges Seurat",
        medium="Oil on canvas",
        credit="Digital image courtesy of the Art Institute of Chicago.",
    )
    assert cards["1926.224"]["description"].startswith("In his best-known")
    assert_card(
        cards["E.1829-2004"],
        title="Cunard Line - to all parts of the world",
        date="ca. 1920 (made)",
        medium="chromolithograph",
    )
    assert sum(path.endswith("/full/2048,/0/default.jpg") for path in site.asked) == 3
    text = museum.run("import", rehosted("iiif/v2_nga_highlights.json"), "--dry-run")
    assert "26 added" in text
    assert "canvas/1236: 'Woman Holding a Balance'" in text
