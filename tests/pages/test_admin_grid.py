"""Finding, selecting and dropping paintings in the grid."""

from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.pages.curator import cell, drop, notice, open_editor, press
from tests.pages.scenes import hang, upload


def fill_catalogue(server, page, paintings):
    with Store.open(Settings(data=server.data)) as store, store.write() as writer:
        sketch = prepare_pixels(paint(50, 64), store.method.name)
        for painting_id, fields in paintings.items():
            writer.add(painting_id, fields, [sketch])
    page.reload()


def choose(page, menu, choice):
    page.locator(".toolbar").get_by_label(menu, exact=True).select_option(choice)


def expect_ids(page, *ids):
    expect(page.locator(".where")).to_have_count(len(ids))
    expect(page.locator(".where")).to_contain_text(list(ids))


def move_selection(page, room):
    press(page, "Move to room")
    page.get_by_role("dialog").get_by_label("Room").fill(room)
    press(page, "Move")


def room_of(server, painting_id):
    return server.client.get(f"/paintings/{painting_id}").json()["room"]


def test_works_outside_their_dates_are_marked_and_filtered(server, page):
    dated = {"due": {"show_from": "2999-03-01"}, "gone": {"show_until": "2001-02-03"}}
    fill_catalogue(server, page, dated)
    expect(cell(page, "due")).to_contain_text("Starts 1 Mar 2999")
    expect(cell(page, "gone")).to_contain_text("Ended 3 Feb 2001")
    choose(page, "Show", "Not yet on view")
    expect_ids(page, "due")
    choose(page, "Show", "No longer on view")
    expect_ids(page, "gone")


def test_a_hidden_works_picture_added_again_is_a_duplicate(server, page):
    hang(server, 20, hidden="true")
    drop(page, {"again.jpg": encode_jpeg(paint(20, 500))})
    expect(page.locator("#uploads")).to_contain_text("looks like p20")
    server.client.patch("/paintings/p20", json={"hidden": False})
    page.reload()
    expect(cell(page, "again")).to_contain_text("Possible duplicate")


def test_a_bulk_move_takes_only_those_still_in_view(server, page):
    fill_catalogue(server, page, {f"hall{n}": {"room": "Hall"} for n in range(5)})
    choose(page, "Room", "Hall")
    expect(page.locator(".cell")).to_have_count(5)
    press(page, "Select all")
    open_editor(page, "hall0").get_by_label("Room").fill("Studio")
    press(page, "Save")
    expect(page.locator(".selection")).to_contain_text("4 selected")
    server.client.delete("/paintings/hall1")
    server.client.patch("/paintings/hall2", json={"room": "Loan"})
    move_selection(page, "Vault")
    expect(notice(page)).to_contain_text("Moved 2 paintings. 2 had left this list")
    assert [room_of(server, f"hall{n}") for n in (0, 2, 3, 4)] == [
        "Studio",
        "Loan",
        "Vault",
        "Vault",
    ]


def test_select_all_leaves_out_near_misses(server, page, audit):
    works = {
        "RF-1": {"artist": "Claude Monet"},
        "RF-10": {"artist": "Édouard Manet"},
        "RF-11": {"title": "Simonetta Vespucci"},
    }
    fill_catalogue(server, page, works)
    for typed in ("Monet", "rf-1"):
        with page.expect_response(lambda reply, typed=typed: f"search?q={typed}" in reply.url):
            page.get_by_label("Search").fill(typed)
        expect(page.locator(".tally")).to_contain_text("1 painting, and 2 near misses")
        expect(cell(page, "RF-10")).to_contain_text("Near miss")
        press(page, "Select all")
        expect(page.locator(".selection")).to_contain_text("1 selected")
        expect(cell(page, "RF-1").get_by_role("checkbox")).to_be_checked()
    audit(page)


def test_a_room_in_another_case_is_the_same_room(server, page):
    fill_catalogue(server, page, {"r1": {"room": "Room 21"}, "r2": {}, "r3": {}})
    page.get_by_label("Select r2").check()
    move_selection(page, "room 21")
    expect(cell(page, "r2")).to_contain_text("Room 21")
    open_editor(page, "r3").get_by_label("Room").fill("ROOM 21")
    press(page, "Save")
    expect(cell(page, "r3")).to_contain_text("Room 21")


def test_sorting_is_natural_and_filters_survive_a_reload(server, page):
    works = {
        "n1": {"title": "Zebra", "room": "Gallery 10"},
        "n2": {"title": "Étude 10", "room": "Gallery 9"},
        "n3": {"title": "etude 2"},
    }
    fill_catalogue(server, page, {n: {"artist": "Quixby", **each} for n, each in works.items()})
    page.get_by_label("Search").fill("Quixby")
    choose(page, "Order", "By title")
    expect_ids(page, "n3", "n2", "n1")
    choose(page, "Order", "By room")
    expect_ids(page, "n2", "n1", "n3")
    choose(page, "Room", "No room")
    expect_ids(page, "n3")
    page.reload()
    expect_ids(page, "n3")
    expect(page.get_by_label("Search")).to_have_value("Quixby")
    expect(page.get_by_label("Order")).to_have_value("room")


def test_folders_that_hold_the_same_file_name_give_separate_works(server, page, audit):
    first, second, third, fourth, loose = (encode_jpeg(paint(seed, 400)) for seed in range(30, 35))
    report = page.locator("#uploads")
    drop(page, {"East": {"001.jpg": first}, "West": {"001.jpg": second, "002.jpg": third}})
    expect(report).to_contain_text("Added 3 paintings")
    drop(page, {"North": {"002.jpg": fourth}})
    expect(report).to_contain_text("Added 1 painting")
    drop(page, {"West": {"002.jpg": third}})
    expect(report).to_contain_text("Added 0 paintings; 1 not added")
    drop(page, {"002.jpg": loose, "spare.jpg": b""})
    expect(report).to_contain_text("2 not added")
    audit(page)
    press(report, "Add as a new painting")
    for each in ("East-001", "West-001", "002", "North-002", "002-2"):
        expect(cell(page, each)).to_be_visible()
    expect(cell(page, "West-002")).to_have_count(0)


def test_a_painting_with_no_picture_can_be_given_one(server, page):
    with Store.open(Settings(data=server.data)) as store, store.write() as writer:
        writer.add("bare", {}, [])
    editor = open_editor(page, "bare")
    expect(cell(page, "bare")).to_contain_text("No picture")
    editor.locator("input[type=file]").first.set_input_files(upload("a.jpg", paint(36, 200)))
    expect(editor.locator(".references")).to_contain_text("On the card")
