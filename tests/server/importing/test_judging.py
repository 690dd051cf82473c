"""What an import holds back, and what a curator's decision then does."""

import csv
import shutil

import pytest

from artglance_server.importing import apply
from tests.server.importing.conftest import Museum
from tests.server.samples import picture, prepared

HEADER = "id,image,title"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    museum = Museum(tmp_path_factory.mktemp("template"))
    return museum, museum.stock(5, f"{HEADER},room,On View,ObjectID", "7", "yes", "")


@pytest.fixture
def five(museum, template):
    """Works 1 to 5 from sheet.csv, and `nightly`, which imports it with some cells changed."""
    shutil.copytree(template[0].home, museum.home, dirs_exist_ok=True)
    names = ["id", "image", "title", "room", "On View", "ObjectID"]

    def nightly(changes=(), *options, status=0, name="sheet.csv"):
        rows = [
            dict(zip(names, row, strict=True)) | {"ObjectID": f"9{row[0]}"} for row in template[1]
        ]
        rows = [row | dict(changes).get(row["id"], {}) for row in rows]
        sheet = museum.sheet(names, *(row.values() for row in rows if row["id"]), name=name)
        return museum.run("import", sheet, *options, status=status)

    museum.nightly = nightly
    nightly()
    return museum


def changes(museum):
    with museum.store() as store:
        return store.history.page(0, 50)[0]


# Nothing becomes public by accident


def test_a_conflict_is_reported_once_and_decided_once(five):
    for each in "12":
        five.edit("update", each, {"title": "Mine"})
    theirs = {each: {"title": "Theirs"} for each in "12"}
    assert "2 in conflict" in five.nightly(theirs)
    five.accept("1", "conflict")
    five.dismiss("2", "conflict")
    text = five.nightly(theirs)
    assert (text.splitlines()[-1], five.held()) == ("0 added, 0 changed, 5 unchanged.", {})
    assert [five.field("title")[each] for each in "12"] == ["Theirs", "Mine"]
    assert "1 changed, 4 unchanged, 1 in conflict" in five.nightly(
        {e: {"title": "New"} for e in "12"}
    )


def test_a_source_lifts_only_its_own_withdrawals(five):
    five.edit("update", "1", {"hidden": True})
    five.run("import", five.sheet("id,hidden", "2,yes", name="withdrawn.csv"))
    five.nightly({each: {"On View": "no"} for each in "1234"})
    five.edit("update", "3", {"hidden": False})
    five.edit("update", "3", {"hidden": True})
    five.nightly()
    assert five.hidden() == {"1", "2", "3"}


def test_a_work_comes_back_from_storage_only_to_a_room(museum):
    museum.image("a.jpg", 0)
    for room, hidden in [("Not on View", {"a"}), ("", {"a"}), ("Room 2", set()), ("", set())]:
        museum.run("import", museum.sheet("id,image,Gallery", f"a,a.jpg,{room}"))
        assert museum.hidden() == hidden


def test_a_mapping_is_shown_with_samples_and_remembered(museum):
    museum.image("a.jpg", 0)
    header = "Object Number,image,Description,Where"
    text = museum.run("import", museum.sheet(header, "a,a.jpg,Probably fake.,3", name="1.csv"))
    assert museum.field("description") == {"a": ""}
    assert "--column 'description=Description'" in text
    assert "No title was found" in text
    assert "room  <- Where: '3'" in museum.run(
        "import", museum.home / "1.csv", "--column", "room=Where"
    )
    museum.run("import", museum.sheet(header, "a,a.jpg,,4", name="2.csv"))
    museum.run("import", museum.sheet("Object Number,image,Room", "a,a.jpg,Safe", name="1.csv"))
    assert museum.field("room") == {"a": "4"}


def edit_export(path, edits):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | edits.get(row["id"], {}) for row in csv.DictReader(file)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in reversed(rows))])


def test_only_the_edited_cells_of_an_export_count(five):
    key = five.edit("add", "hand", {"title": "Typo", "room": "1"}, [prepared(8), prepared(9)])[1]
    five.run("export", five.home / "out")
    five.edit("update", "1", {"hidden": True})
    five.edit("update", "2", {"picture_forbidden": True, "title": "Later"})
    five.edit("remove", "3")
    five.edit("rename", "5", "five")
    five.edit("remove_reference", key)
    edits = {"hand": {"title": "Fixed", "room": ""}, "2": {"title": "Earlier"}, "5": {"room": "8"}}
    edit_export(five.home / "out/catalogue.csv", edits | {"4": {"id": "four"}})
    five.run("import", five.home / "out")
    five.nightly()
    records = five.records()
    assert {i: (r.fields.title, r.fields.room) for i, r in records.items()} == {
        "1": ("Work 1", "7"),
        "2": ("Later", "7"),
        "four": ("Work 4", "7"),
        "five": ("Work 5", "8"),
        "hand": ("Fixed", ""),
    }
    assert (five.hidden(), records["2"].fields.picture_forbidden) == ({"1"}, True)
    assert len(records["hand"].references) == 1


def test_an_export_without_checksums_lifts_no_withdrawal(five):
    five.run("export", five.home / "out")
    five.edit("update", "1", {"hidden": True})
    five.edit("remove", "2")
    five.nightly({"4": {"room": "9"}})
    edits = {each: {"artglance_checksums": ""} for each in "12345"}
    edits["3"]["title"] = "Fixed"
    edit_export(five.home / "out/catalogue.csv", edits)
    five.run("import", five.home / "out")
    assert (five.hidden(), five.field("title")["3"], len(five.records())) == ({"1"}, "Fixed", 4)
    assert five.field("room")["4"] == "9"


# One work never takes another's place


def test_a_loan_sheet_with_our_numbers_changes_none_of_ours(five):
    before = five.field("title"), five.fingerprints()
    rows = [f"{n},{five.image(f'loans/{n}.jpg', 10 + n)},Loan {n}" for n in (1, 2, 3)]
    loans = five.sheet(HEADER, *rows, name="loans.csv")
    text = five.run("import", loans, "--hide-missing", "--overwrite", "--force")
    assert "it is 'Loan 1', but the painting with that id is 'Work 1'" in text
    assert (five.field("title"), five.fingerprints(), five.hidden()) == (*before, set())
    shutil.move(five.home / "loans", five.home / "away")
    five.accept("1", "other_work")
    five.accept("2", "other_work", same_work=True)
    shutil.move(five.home / "away", five.home / "loans")
    assert "0 changed, 2 unchanged, 1 still waiting" in five.run("import", loans)
    assert five.field("title") == before[0] | {"loans/1": "Loan 1", "2": "Loan 2"}
    assert five.fingerprints()["loans/1"] == [prepared(11).fingerprint]


def test_another_sheet_may_change_a_work_that_it_plainly_describes(five):
    five.rescan("new.jpg", 3)
    rows = ["1,,WORK 1,a", "2,,Something else,b", "3,new.jpg,Retitled,c", "4,,,d"]
    five.run("import", five.sheet(f"{HEADER},medium", *rows, name="more.csv"), "--force")
    assert five.field("medium") == {"1": "a", "2": "", "3": "c", "4": "d", "5": ""}
    five.accept("2", "other_work")
    assert five.field("medium")["2"] == "b"


def test_a_second_folder_with_the_same_file_name(museum):
    for seed, folder in enumerate(["monday", "tuesday"]):
        museum.image(f"{folder}/IMG_0001.jpg", seed)
    for folder in ["monday", "tuesday"] * 2:
        museum.run("import", museum.home / folder, "--hide-missing")
    shutil.move(museum.home / "tuesday", museum.home / "moved")
    assert "0 added, 0 changed" in museum.run("import", museum.home / "moved")
    assert museum.fingerprints() == {
        "IMG_0001": [prepared(0).fingerprint],
        "tuesday/IMG_0001": [prepared(1).fingerprint],
    }


def test_two_works_under_one_id(museum):
    for seed, name in enumerate("abc"):
        museum.image(f"{name}.jpg", seed)
    sheet = museum.sheet(HEADER, "1,a.jpg,Mill", "1,b.jpg,Sea", "1,c.jpg,Mill (verso)")
    assert "'Sea' has the id of line 2" in museum.run("import", sheet)
    assert (list(museum.records()), museum.origins("1")) == (["1"], ["a.jpg", "c.jpg"])
    museum.accept("1 (2)", "shared_id")
    assert "2 unchanged." in museum.run("import", sheet)
    swapped = museum.sheet(HEADER, "1,b.jpg,Sea", "1,a.jpg,Mill")
    assert "2 held back" in museum.run("import", swapped)
    assert museum.field("title") == {"1": "Mill", "1 (2)": "Sea"}


def test_a_picture_of_something_else_waits_for_review(five):
    before = five.fingerprints()
    five.image("1.jpg", 20)
    five.rescan("2.jpg", 2)
    assert "1 held back" in five.nightly({"1": {"room": "9"}})
    after = five.fingerprints()
    assert (after["1"], five.field("room")["1"]) == (before["1"], "9")
    assert after["2"] != before["2"]
    five.accept("1", "picture")
    assert five.fingerprints()["1"] == [prepared(20).fingerprint]
    assert "5 unchanged." in five.nightly({"1": {"room": "9"}})


def test_a_host_that_answers_everything_with_one_notice(museum, site):
    site.answer = lambda path: picture(int(path[1]))
    sheet = museum.sheet("id,image", *(f"{n},{site.url}/{n}.jpg" for n in range(3)))
    museum.run("import", sheet)
    before = museum.fingerprints()
    site.answer = lambda path: picture(20)
    assert "3 of 3 paintings would change picture" in museum.run("import", sheet, status=1)
    assert "3 held back" in museum.run("import", sheet, "--force")
    assert "3 still waiting" in museum.run("import", sheet)
    site.answer = lambda path: picture(int(path[1]))
    museum.run("import", sheet)
    assert (museum.fingerprints(), museum.held()) == (before, {})


@pytest.mark.parametrize("change", [{}, {"image": "new.jpg"}, {"title": "Retitled"}])
def test_a_corrected_number_is_a_rename(five, change):
    five.rescan("new.jpg", 1)
    five.edit("update", "1", {"picture_forbidden": True})
    work = five.records()["1"].work
    assert "renamed from '1'" in five.nightly({"1": {"id": "1a"} | change}, "--hide-missing")
    renamed = five.records()["1a"]
    assert (renamed.work, renamed.fields.picture_forbidden, len(renamed.references)) == (
        work,
        True,
        1,
    )
    assert (len(five.records()), five.hidden()) == (5, set())


def test_a_removed_work_does_not_return_under_a_corrected_number(five):
    five.edit("remove", "1")
    assert "it was removed" in five.nightly({"1": {"id": "1a"}})
    five.accept("1a", "removed")
    assert "5 unchanged." in five.nightly({"1": {"id": "1a"}})


def test_a_curators_rename_and_merge_are_followed(five):
    five.edit("rename", "1", "one")
    five.edit("merge", "3", "2")
    five.nightly({"1": {"room": "9"}}, "--hide-missing")
    assert five.field("room") == {"one": "9", "2": "7", "4": "7", "5": "7"}
    assert (five.field("title")["2"], five.hidden(), five.held()) == ("Work 2", set(), {})


@pytest.mark.parametrize("how", ["named", "by id", "no images"])
def test_a_folder_and_then_its_sheet(museum, how):
    museum.image("scans/1950_1.jpg", 1)
    museum.run("import", museum.home / "scans")
    museum.edit("update", "1950_1", {"picture_forbidden": True})
    sheet = museum.sheet(HEADER, f"1950.1,{'scans/1950_1.jpg' * (how == 'named')},Mill")
    options = ["--images", museum.home / "scans"] * (how == "by id")
    for _ in range(2):
        museum.run("import", sheet, "--hide-missing", *options)
        museum.run("import", museum.home / "scans", "--hide-missing")
    assert museum.field("title") == {"1950.1": "Mill"}
    assert museum.field("picture_forbidden") == {"1950.1": True}
    assert (museum.hidden(), museum.held()) == (set(), {})


def test_a_sheet_joins_the_views_that_a_folder_kept_apart(museum):
    for seed, side in enumerate(["recto", "verso"]):
        museum.image(f"scans/1950_1_{side}.jpg", seed)
    museum.run("import", museum.home / "scans")
    museum.edit("update", "1950_1_verso", {"picture_forbidden": True})
    for _ in range(2):
        museum.run(
            "import", museum.sheet("id,title", "1950.1,Mill"), "--images", museum.home / "scans"
        )
        museum.run("import", museum.home / "scans", "--hide-missing")
    assert museum.origins("1950.1") == ["1950_1_recto.jpg", "1950_1_verso.jpg"]
    assert (museum.field("picture_forbidden"), museum.hidden()) == ({"1950.1": True}, set())


def test_a_number_that_passes_to_another_object(five):
    other = {"id": "1", "image": "", "title": "Another"}
    five.nightly({"1": {"id": "1a"}, "2": other})
    assert five.held().keys() == {("1", "replaced"), ("1a", "twin")}
    assert five.field("title") == {str(n): f"Work {n}" for n in range(1, 6)}


def test_a_replacement_is_judged_though_another_picture_fails(five):
    five.image("notice.jpg", 20)
    five.nightly({"1": {"image": "notice.jpg|gone.jpg"}}, status=1)
    assert five.origins("1") == ["1.jpg"]


def test_a_common_title_does_not_make_two_works_one(museum):
    for seed, name in enumerate(["ours", "loans"]):
        row = f"1,{museum.image(f'{name}.jpg', seed)},Self-Portrait,{name}"
        museum.run("import", museum.sheet(f"{HEADER},room", row, name=f"{name}.csv"))
    assert museum.field("room") == {"1": "ours"}


def test_a_sheet_and_then_its_folder(museum):
    museum.run("import", museum.sheet(HEADER, f"1950.1,{museum.image('scans/1950_1.jpg', 1)},Mill"))
    museum.run("import", museum.home / "scans")
    assert museum.field("title") == {"1950.1": "Mill"}


def test_a_forbidden_picture_does_not_return_as_a_new_work(five):
    five.edit("update", "1", {"picture_forbidden": True})
    five.run("import", five.sheet(HEADER, "x,1.jpg,Again", name="other.csv"))
    assert ("x", "twin") in five.held()
    assert "x" not in five.records()


def test_a_guessed_artist_is_held(museum):
    museum.image("a.jpg", 0)
    sheet = museum.sheet("id,image,artist,role", "a,a.jpg,Galle|Rubens,after")
    assert "0 added" in museum.run("import", sheet)
    museum.run("import", sheet, "--accept", "a")
    assert "1 unchanged." in museum.run("import", sheet)


# A broken source changes nothing


@pytest.mark.parametrize("harm", [{"title": ""}, {"On View": "No"}, {"room": "NULL"}])
def test_a_broken_export_changes_nothing(five, harm):
    revision = five.revision()
    broken = dict.fromkeys("123", harm) | {"4": {"room": "9"}}
    for name in ("sheet.csv", "next-night.csv"):
        assert "3 of 5 paintings" in five.nightly(broken, status=1, name=name)
    assert five.revision() == revision
    five.accept("", "stopped")
    assert "4 changed" in five.nightly(broken)
    assert five.held() == {}


def test_an_import_is_one_change_that_can_be_undone_and_repeated(five, monkeypatch):
    monkeypatch.setattr(apply, "BATCH_SIZE", 1)
    five.rescan("2.jpg", 2)
    five.image("6.jpg", 6)
    night = {"1": {"id": "1a", "room": "9"}, "3": {"id": "6", "image": "6.jpg", "ObjectID": "96"}}

    def state():
        return five.field("room"), five.fingerprints(), five.hidden()

    before, count = state(), len(changes(five))
    five.nightly(night, "--hide-missing")
    after = state()
    five.nightly(night, "--hide-missing")
    assert (len(changes(five)), after[2]) == (count + 1, {"3"})
    assert changes(five)[0].author.endswith("sheet.csv")
    five.run("undo")
    assert state() == before
    five.nightly(night, "--hide-missing")
    assert (state(), five.held()) == (after, {})


def during(monkeypatch, batch, action):
    """Have something happen just before an import's nth write."""
    write, count = apply.Applier._write, iter(range(100))

    def interrupted(self, steps):
        if next(count) == batch:
            action()
        write(self, steps)

    monkeypatch.setattr(apply, "BATCH_SIZE", 1)
    monkeypatch.setattr(apply.Applier, "_write", interrupted)


def test_an_import_that_overlaps_a_restore_stops(five, monkeypatch):
    backup = five.home / "backup.zip"
    during(monkeypatch, 1, lambda: five.run("backup", backup))
    during(monkeypatch, 2, lambda: five.run("restore", backup, "--force"))
    text = five.nightly({each: {"room": "9"} for each in "1234"}, status=1)
    assert "restored" in text
    assert "changed," not in text


def test_a_curators_edit_during_an_import_stays(five, monkeypatch):
    during(monkeypatch, 0, lambda: five.edit("update", "2", {"room": "Mine"}))
    five.nightly({each: {"room": "9"} for each in "12"}, status=1)
    assert [five.field("room")[each] for each in "12"] == ["9", "Mine"]


def test_purging_erases_what_was_held(five):
    five.edit("update", "1", {"title": "Mine"})
    five.nightly({"1": {"title": "A secret"}})
    five.edit("remove", "1")
    five.run("purge", "1")
    assert b"A secret" not in b"".join(each.read_bytes() for each in five.data.glob("catalogue*"))


# Real exports


def test_where_with_hide_missing(five):
    stored = {"1": {"room": ""}}
    assert "1 paintings on view no longer meet it" in five.nightly(stored, "--where", "room!=")
    five.nightly(stored, "--where", "room!=", "--hide-missing")
    assert five.hidden() == {"1"}
    assert "No row meets" in five.nightly({}, "--where", "room=8", status=1)


def test_works_with_no_picture_on_request(museum, tmp_path_factory):
    museum.image("a.jpg", 0)
    museum.run("import", museum.sheet(HEADER, "a,,Mill", "b,,Sea"), "--without-pictures")
    assert "Mill" in museum.run("search", "mill")
    museum.run("import", museum.sheet(HEADER, "a,a.jpg,Mill", "b,,Sea"))
    museum.run("export", museum.home / "out")
    copy = Museum(tmp_path_factory.mktemp("copy"))
    copy.run("import", museum.home / "out")
    assert {each: len(found) for each, found in copy.fingerprints().items()} == {"a": 1, "b": 0}


def test_a_thousand_missing_files_make_a_short_report(museum):
    museum.image("scans/other.jpg", 0)
    sheet = museum.sheet("id,image", *(f"{n},{n}.jpg" for n in range(1000)))
    text = museum.run("import", sheet, "--images", museum.home / "scans", status=1)
    assert f"1,000 images are not in {museum.home / 'scans'}, such as 0.jpg" in text
    assert len(text.splitlines()) < 20


def test_too_many_rows_with_one_id_are_refused_unread(museum, site):
    sheet = museum.sheet("id,image", *(f"a,{site.url}/{n}.jpg" for n in range(20_000)))
    assert "over 50 images" in museum.run("import", sheet, status=1)
    assert site.asked == []
