import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance_edge import sync
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.pages.curator import drop, notice, press
from tests.pages.scenes import hang, upload, view


def test_signing_in_needs_an_admin_key(server, device, audit):
    page = device()
    page.goto(f"{server.url}/admin")
    page.get_by_label("Admin key").fill(server.make_key("kiosk"))
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("needs an admin key")
    audit(page)
    page.get_by_label("Admin key").fill(server.admin_key)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Paintings")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0
    press(page, "Sign out")
    assert page.evaluate("sessionStorage.length") == 0


def test_dropping_finding_moving_and_hiding_many(server, page, audit):
    files = {f"Marée {seed}.jpg": encode_jpeg(paint(seed)) for seed in (20, 21, 22)}
    files |= {"notes.jpg": b"no picture", "copy.jpg": encode_jpeg(paint(0, 500))}
    drop(page, files)
    report = page.locator("#uploads")
    expect(report).to_contain_text("Added 4 paintings; 1 not added")
    expect(report).to_contain_text("notes.jpg was not added")
    expect(report).to_contain_text("copy.jpg was added, but looks like p0")
    expect(page.locator("[data-id=copy]")).to_contain_text("Possible duplicate")
    audit(page)
    press(report, "Done")

    page.get_by_label("Search").fill("marree")
    expect(page.locator(".tally")).to_contain_text("No exact match, and 3 near misses")
    page.get_by_label("Search").fill("maree")
    expect(page.locator(".tally")).to_contain_text("3 paintings")
    press(page, "Select all")
    press(page, "Move to room")
    page.get_by_role("dialog").get_by_label("Room").fill("Store")
    press(page, "Move")
    expect(page.locator(".cell", has_text="Store")).to_have_count(3)

    page.get_by_label("Select Marée 21").check()
    press(page, "Hide")
    expect(notice(page)).to_contain_text("Hid 1 painting.")
    page.get_by_label("Show", exact=True).select_option("Hidden")
    expect(page.locator(".cell .title")).to_have_text(["Marée 21"])
    assert server.recognize(encode_jpeg(view(21).photo))["matches"] == []


def test_editing_saves_only_what_was_changed(server, page, audit):
    server.add("RF 1961/1", encode_jpeg(paint(30)), title="Draft")
    path = "/paintings/RF%201961%2F1"
    server.client.patch(path, json={"extra": {"valuation": "9", "shelf": "a\nb"}})
    page.reload()
    page.get_by_role("button", name="Draft").click()
    page.get_by_label("Title").fill("Lilies")
    server.client.patch(path, json={"credit": "A colleague's edit"})
    page.get_by_text("Translations").click()
    page.get_by_label("Language", exact=True).fill("it")
    press(page, "Add a language")
    page.get_by_role("group", name="Italian").get_by_label("Title").fill("Gigli")
    page.get_by_text("Extra fields").click()
    press(page, "Remove field valuation")
    audit(page)
    page.keyboard.press("Escape")
    press(page, "Cancel")  # "Discard your changes?"
    press(page, "Save")
    expect(notice(page)).to_contain_text("Saved.")
    saved = server.client.get(path).json()
    assert (saved["title"], saved["credit"]) == ("Lilies", "A colleague's edit")
    assert saved["extra"] == {"shelf": "a\nb"}
    assert saved["translations"]["it"]["title"] == "Gigli"

    page.get_by_role("button", name="Lilies").click()
    press(page, "Delete painting")
    expect(notice(page)).to_contain_text("Deleted “Lilies”.")
    assert server.client.get(path).status_code == 404


def test_references_are_added_cropped_chosen_and_removed(server, page):
    page.get_by_role("button", name="Study 2").click()
    page.locator("dialog input[type=file]").first.set_input_files(
        upload("second.jpg", paint(2, 800))
    )
    rows = page.locator(".references li")
    expect(rows).to_have_count(2)
    press(rows.last, "Crop or rotate")
    board = page.locator(".board")
    for name in ("Top right", "Bottom right"):
        for _ in range(2):
            board.get_by_label(name).press("Shift+ArrowLeft")
    press(page.get_by_role("dialog", name="Crop and rotate"), "Apply")
    cropped = rows.filter(has_text="720 ×")
    press(cropped, "Put on the card")
    expect(cropped).to_contain_text("On the card")
    press(rows.filter(has_text="640 ×"), "Remove")
    expect(rows).to_have_count(1)
    assert [r["width"] for r in server.client.get("/paintings/p2").json()["references"]] == [720]


def test_a_tried_photo_is_explained_and_saved_straightened(server, page, audit):
    hang(server, 41)
    page.get_by_role("link", name="Try a photo").click()
    expect(page.locator(".invitation")).to_be_visible()
    page.set_input_files("input[type=file]", upload("other.jpg", view(98).photo))
    expect(page.get_by_role("heading", name="Not recognized")).to_be_visible()
    page.set_input_files("input[type=file]", upload("photo.jpg", view(41, roll=20).photo))
    expect(page.locator(".candidates li")).to_contain_text("Study 41")
    audit(page)
    press(page, "Save photo as a reference")
    press(page, "Save reference")
    expect(page.locator("#notices")).to_contain_text("Saved as a reference")
    original, saved = server.client.get("/paintings/p41").json()["references"]
    shape = original["width"] / original["height"]
    assert saved["width"] / saved["height"] == pytest.approx(shape, rel=0.08)


def test_keys_and_counts(server, page, audit):
    server.recognize(encode_jpeg(view(1).photo))
    page.get_by_role("link", name="Keys").click()
    page.get_by_label("Name").fill("Glasses")
    page.get_by_label("Role").select_option("edge")
    press(page, "Make key")
    key = page.get_by_role("dialog").get_by_label("Key").input_value()
    with server.client_for(key) as client:
        assert client.get("/whoami").json()["role"] == "edge"
    page.keyboard.press("Escape")
    audit(page)

    page.get_by_role("link", name="Counts").click()
    expect(page.get_by_role("region", name="Most recognized")).to_contain_text("Study 1")
    expect(page.locator("[data-id=p3]")).to_be_visible()
    expect(page.locator("[data-id=p1]")).to_have_count(0)
    audit(page)


def test_a_device_that_stopped_syncing_is_flagged(server, page, monkeypatch, tmp_path):
    sync(server.url, tmp_path / "bundle", key=server.admin_key, name="Fresh")
    with Store.open(Settings(data=server.data)) as store, monkeypatch.context() as past:
        past.setattr(time, "time", lambda: 1e9)
        store.devices.record("Flat battery", 0, ["1"])
    page.get_by_role("link", name="Devices").click()
    expect(page.get_by_role("row", name="Fresh")).to_contain_text("Up to date")
    expect(page.get_by_role("row", name="Flat battery")).to_contain_text("Has not synced")
    press(page, "Forget Flat battery")
    expect(page.locator(".caution")).to_have_count(0)


def test_paging_and_selecting_across_pages(server, page):
    with Store.open(Settings(data=server.data)) as store, store.write() as writer:
        sketch = prepare_pixels(paint(50, 64), store.method.name)
        for number in range(70):
            writer.add(f"sketch-{number}", {"room": "Attic", "hidden": True}, [sketch])
    page.reload()
    page.get_by_label("Room", exact=True).select_option("Attic")
    expect(page.locator(".tally")).to_contain_text("70 paintings")
    boxes = page.locator(".cell input")
    boxes.first.click()
    boxes.nth(4).click(modifiers=["Shift"])
    expect(page.locator(".selection")).to_contain_text("5 selected")
    press(page, "Next")
    expect(boxes).to_have_count(10)
    press(page, "Select all")
    expect(page.locator(".selection")).to_contain_text("70 selected")


def try_photo(page, file):
    page.get_by_role("link", name="Try a photo").click()
    expect(page.locator(".invitation")).to_be_visible()
    page.set_input_files("input[type=file]", file)


def test_a_tried_photo_of_a_hidden_work_says_so(server, page):
    hang(server, 42, hidden="true")
    try_photo(page, upload("photo.jpg", view(42).photo))
    expect(page.locator(".view")).to_contain_text("“Study 42” is hidden")


def test_a_missed_heic_photo_is_saved_and_tried_again(server, page):
    hang(server, 43)
    heic = (Path(__file__).parents[1] / "matching/imaging/heic/painting.heic").read_bytes()
    try_photo(page, {"name": "IMG_1.HEIC", "mimeType": "image/heic", "buffer": heic})
    page.get_by_label("Which painting does it show?").fill("p43")
    press(page.locator(".candidates li", has_text="Study 43"), "Save photo as a reference")
    assert page.locator(".board img").evaluate("img => img.decode().then(() => img.naturalWidth)")
    press(page, "Save reference")
    expect(page.get_by_role("heading", name="Recognized", exact=True)).to_be_visible()
    expect(page.locator(".candidates li")).to_contain_text("Study 43")


def test_a_wrong_name_can_be_corrected(server, page):
    hang(server, 44)
    hang(server, 45)
    try_photo(page, upload("photo.jpg", view(44).photo))
    page.get_by_label("Wrong name?").fill("p45")
    press(page.locator(".candidates li", has_text="Study 45"), "Save photo as a reference")
    press(page, "Save reference")
    expect(notice(page)).to_contain_text("Saved as a reference of Study 45")
    assert len(server.client.get("/paintings/p45").json()["references"]) == 2


def test_a_similar_work_is_said_to_be_another(server, page):
    def as_similar(route):
        reply = server.client.post("/explain", content=photo["buffer"]).json()
        similar = [{**match, "reason": "similar"} for match in reply["matches"]]
        route.fulfill(json=reply | {"matches": [], "suggestions": similar})

    photo = upload("photo.jpg", view(3).photo)
    page.route("**/explain*", as_similar)
    try_photo(page, photo)
    expect(page.locator(".view")).to_contain_text("as a copy or another version would")
    expect(page.locator(".candidates li")).to_contain_text("Resembles it, but is another work")
