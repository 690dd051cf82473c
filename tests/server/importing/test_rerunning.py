"""Importing, and importing again after the source or a curator has changed things."""

import csv
import os
import subprocess

import pytest

from artglance_server.importing.images import workers
from artglance_server.importing.listing import flatten
from tests.server.samples import photo, picture, prepared
from tests.serving import COMMAND, artglance, environment, eventually

HEADER = "id,image,title,room,Value"
FIRST = ["a,a.jpg,Harbour,1,100", "b,b.jpg,Flowers,2,200"]


@pytest.fixture
def stocked(museum):
    for seed, name in enumerate("abc"):
        museum.image(f"{name}.jpg", seed)
    assert "2 added" in museum.run("import", museum.sheet(HEADER, *FIRST))
    return museum


def test_a_folder_tree(museum):
    for seed, name in enumerate(
        ["Old_mill.jpg", "x/1.JPG", "x/1.png", "x/._1.jpg", "x/2 verso.jpg"]
    ):
        museum.image(f"scans/{name}", seed)
    museum.run("import", museum.home / "scans", "--exclude", "*verso.*")
    assert museum.field("title") == {"Old_mill": "Old mill", "1": "1"}
    museum.run("import", museum.sheet("id,title", "1,Named later"))
    museum.image("scans/y/1.jpg", 5)
    museum.run("import", museum.home / "scans", "--exclude", "verso")
    assert museum.field("title") == {"Old_mill": "Old mill", "1": "Named later", "y/1": "1"}
    assert museum.origins("1") == ["1.JPG", "1.png"]


def test_nothing_new_raises_no_revision_even_if_files_are_touched_or_moved(stocked):
    revision = stocked.revision()
    os.utime(stocked.home / "a.jpg", (1, 1))
    (stocked.home / "b.jpg").rename(stocked.home / "moved.jpg")
    sheet = stocked.sheet(HEADER, FIRST[0], "b,moved.jpg,Flowers,2,200")
    for _ in range(2):
        assert "0 added, 0 changed, 2 unchanged." in stocked.run("import", sheet)
    assert stocked.revision() == revision


def test_a_missing_column_is_left_alone_and_a_blank_cell_clears(stocked):
    stocked.run("import", stocked.sheet("id,room,Value,title_it", "a,,,Porto", "b,3,200,"))
    assert stocked.field("title") == {"a": "Harbour", "b": "Flowers"}
    assert stocked.field("room") == {"a": "", "b": "3"}
    assert stocked.field("extra") == {"a": {}, "b": {"Value": "200"}}
    assert stocked.field("translations") == {"a": {"it": {"title": "Porto"}}, "b": {}}
    assert stocked.origins("a") == ["a.jpg"]


def test_a_translation_stands_in_for_a_missing_title(stocked):
    for title in ("Mill", "The mill"):
        stocked.run(
            "import", stocked.sheet("id,image,title_en,title_it", f"c,c.jpg,{title},Mulino")
        )
        assert stocked.field("title")["c"] == title


def test_a_curators_changes_survive_until_overwritten(stocked):
    stocked.edit("update", "a", {"title": "Mine", "description": "Lovely"})
    stocked.edit("add_reference", "a", prepared(7))
    stocked.edit("remove", "b")
    stocked.rescan("c.jpg", 0)
    sheet = stocked.sheet(f"{HEADER},label text", "a,c.jpg,Theirs,9,100,", f"{FIRST[1]},")
    text = stocked.run("import", sheet)
    assert "line 2 (a): title is 'Mine'; the source says 'Theirs'" in text
    assert "line 3 (b): it was removed" in text
    text = stocked.run("import", sheet)
    assert "line" not in text
    assert "2 still waiting" in text
    fields = stocked.records()["a"].fields
    assert (fields.title, fields.description, fields.room) == ("Mine", "Lovely", "9")
    assert stocked.origins("a") == ["c.jpg", "7.jpg"]
    stocked.run("import", sheet, "--overwrite")
    assert stocked.field("title") == {"a": "Theirs", "b": "Flowers"}


def test_references_follow_the_source(stocked):
    stocked.run("import", stocked.sheet("id,image", "a,a.jpg", "a,c.jpg"))
    first, second = stocked.records()["a"].references
    stocked.edit("remove_reference", second.key)
    stocked.rescan("a.jpg", 0)
    stocked.run("import", stocked.home / "sheet.csv")
    (rescanned,) = stocked.records()["a"].references
    assert rescanned.fingerprint != first.fingerprint
    stocked.run("import", stocked.sheet("id,image", "a,gone.jpg", "b,"), status=1)
    assert [stocked.origins("a"), stocked.origins("b")] == [["a.jpg"], ["b.jpg"]]


def test_a_dry_run_shows_the_changes_and_makes_none(museum):
    museum.image("a.jpg", 0)
    sheet = museum.sheet(HEADER, FIRST[0])
    assert "a: 'Harbour', 1 new image" in museum.run("import", sheet, "--dry-run")
    assert not museum.data.exists()
    museum.run("import", sheet)
    revision = museum.revision()
    text = museum.run("import", museum.sheet("id,room", "a,5"), "--dry-run")
    assert "a: room '1' -> '5'" in text
    assert museum.revision() == revision


def test_a_bad_row_stops_no_other(museum):
    museum.image("a.jpg", 0)
    (museum.home / "cut.jpg").write_bytes(picture(1)[:3000])
    rows = ["b,cut.jpg,", "c,none.jpg,", "d,sheet.csv,", f"e,a.jpg,{'x' * 5000}", "f,,", "g,.,"]
    sheet = museum.sheet("id,image,title", *rows, "\x1b[2J,a.jpg,", "a,a.jpg,[bold]")
    text = museum.run("import", sheet, status=1)
    for line, reason in [(2, "truncated"), (3, "no such file"), (4, "not an image"), (5, "4000")]:
        assert reason in text.partition(f"line {line} ")[2].splitlines()[0]
    assert "1 added, 0 changed, 0 unchanged, 1 with no image, 6 failed." in text
    assert "\x1b" not in text
    assert museum.field("title") == {"a": "[bold]"}


def test_hiding_what_is_missing(museum):
    museum.image("a.jpg", 0)
    rows = [f"{number},a.jpg" for number in range(10)]
    museum.run("import", museum.sheet("id,image", *rows, name="monday.csv"))
    museum.run("import", museum.sheet("id,image", "loan,a.jpg", name="loans.csv"))
    museum.edit("add", "curated", {}, [prepared(1)])
    museum.edit("update", "8", {"hidden": True})

    def hidden():
        return {each for each, flag in museum.field("hidden").items() if flag}

    cut = museum.sheet("id,image,room", "0,a.jpg,5", name="tuesday.csv")
    assert "8 of 9" in museum.run("import", cut, "--hide-missing", status=1)
    assert (hidden(), museum.field("room")["0"]) == ({"8"}, "")
    museum.run(
        "import", museum.sheet("id,image", *rows[:7], "7,a.jpg,bad"), "--hide-missing", status=1
    )
    assert hidden() == {"8", "9"}
    museum.run("import", cut, "--hide-missing", "--force")
    assert hidden() == set("123456789")
    museum.run("import", museum.home / "monday.csv", "--force")
    assert hidden() == {"8"}


def test_an_unmounted_share_hides_nothing(museum):
    museum.image("share/a.jpg", 0)
    museum.run("import", museum.home / "share")
    (museum.home / "share/a.jpg").unlink()
    assert "--force" in museum.run("import", museum.home / "share", "--hide-missing", status=1)
    assert museum.field("hidden") == {"a": False}


def test_an_export_imports_back_whole(stocked, tmp_path_factory):
    awkward = {
        "title": '=HYPERLINK("x")',
        "artist": "A | B",
        "date": "-500",
        "description": '\'=quoted\nand, "two"; lines',
        "show_until": "2030-01-02",
        "hidden": True,
        "picture_forbidden": True,
        "extra": {"Title": "+39 1", "Accession Number": "1975.10", "=x": "@y", "a@it": "z"},
        "translations": {"it": {"title": "Porto", "description": "Città"}},
    }
    keys = stocked.edit("add", "007", awkward, [prepared(4), prepared(5)])
    stocked.edit("choose_cover", keys[1])
    stocked.edit("update", "a", {"title": "Mine"})
    out = stocked.home / "out"
    stocked.run("export", out)
    assert "not empty" in stocked.run("export", out, status=1)
    with (out / "catalogue.csv").open(encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@0"))]

    copy = type(stocked)(tmp_path_factory.mktemp("copy"))
    copy.run("import", out)
    assert {i: flatten(r.fields) for i, r in copy.records().items()} == {
        i: flatten(r.fields) for i, r in stocked.records().items()
    }
    assert copy.origins("007") == [f"{key}.jpg" for key in reversed(keys)]

    revision = stocked.revision()
    stocked.run("import", out / "catalogue.csv")
    stocked.run("import", stocked.home / "sheet.csv")
    assert (stocked.revision(), stocked.field("title")["a"]) == (revision, "Mine")


def test_a_killed_import_resumes_beside_a_running_server(museum, server):
    for seed in range(workers.FEW + 8):
        museum.image(f"scans/{seed}.jpg", seed)
    arguments = ["import", museum.home / "scans", "--data", server.data]
    with subprocess.Popen([*COMMAND, *arguments], env=environment()) as process:
        eventually(lambda: server.client.get("/paintings").json()["total"])
        process.kill()
    kept = server.client.get("/paintings").json()["total"]
    assert f"{24 - kept} added, 0 changed, {kept} unchanged" in artglance(*arguments).stdout
    assert server.named(photo(23)) == ["23"]


def test_an_import_into_an_empty_catalogue_chooses_the_method(stocked):
    with stocked.store() as store, store.write() as writer:
        for record in store.records():
            writer.remove(record.id)
    stocked.run("import", stocked.sheet(HEADER, "c,c.jpg,,,"), "--method", "orb")
    with stocked.store() as store:
        assert (store.head().method, len(store.changes(None).entries)) == ("orb", 1)
