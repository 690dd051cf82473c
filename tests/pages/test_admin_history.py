"""Taking things back: undo, history, deleted paintings, renaming, merging and cropping."""

from dataclasses import replace

import cv2
import numpy as np
from playwright.sync_api import expect

from artglance.imaging.decode import decode_image
from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.pages.curator import cell, drop, notice, open_editor, press, slow
from tests.pages.scenes import hang, upload, view


def stored(server, painting_id):
    return server.client.get(f"/paintings/{painting_id}").json()


def keys_of(server, painting_id):
    return [reference["key"] for reference in stored(server, painting_id)["references"]]


def undo(page):
    press(notice(page), "Undo")
    expect(notice(page)).to_contain_text("Undone.")


def test_each_action_offers_undo(server, page, audit):
    open_editor(page, "p0").get_by_label("Id", exact=True).fill("SK-1")
    press(page, "Save")
    expect(cell(page, "SK-1")).to_be_visible()
    audit(page)
    undo(page)
    press(open_editor(page, "p0"), "Delete painting")
    expect(cell(page, "p0")).to_have_count(0)
    undo(page)

    for verb in ("Hide", "Delete"):
        for name in ("Study 0", "Study 1"):
            page.get_by_label(f"Select {name}", exact=True).check()
        press(page, verb)
        expect(notice(page)).to_contain_text("2 paintings")
        undo(page)
        assert [stored(server, each)["status"] for each in ("p0", "p1")] == ["on_view"] * 2

    drop(page, {f"new{seed}.jpg": encode_jpeg(paint(seed, 200)) for seed in (60, 61)})
    expect(cell(page, "new61")).to_be_visible()
    press(page.locator("#uploads"), "Undo")
    expect(page.locator("[data-id^=new]")).to_have_count(0)
    press(notice(page), "Redo")
    expect(page.locator("[data-id^=new]")).to_have_count(2)


def test_history_shows_who_changed_what_and_keeps_later_edits(server, page, audit):
    hang(server, 10)
    with server.client_for(server.make_key("admin", "Registrar")) as registrar:
        registrar.patch("/paintings/p10", json={"title": "Dawn", "medium": "Oil"})
    server.client.patch("/paintings/p10", json={"title": "Dusk"})
    editor = open_editor(page, "p10")
    press(editor, "History")
    change = page.locator(".changes > li", has_text="Registrar")
    expect(change.locator("del")).to_contain_text("Study 10")
    audit(page)
    change.get_by_role("button").click()
    expect(notice(page)).to_contain_text("Partly undone.")
    expect(change).to_contain_text("Undone")
    page.keyboard.press("Escape")
    expect(editor.get_by_label("Medium")).to_have_value("")
    expect(editor.get_by_label("Title")).to_have_value("Dusk")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="History").click()
    page.locator(".changes > li").first.get_by_role("button").click()
    expect(notice(page)).to_contain_text("Undone.")
    assert stored(server, "p10")["medium"] == "Oil"
    audit(page)


def test_deleted_paintings_are_restored_or_purged(server, page, audit):
    for seed in (11, 12):
        hang(server, seed)
        server.client.delete(f"/paintings/p{seed}")
    server.add("p11", encode_jpeg(paint(13, 200)), title="Newcomer")
    page.get_by_role("link", name="Recently deleted").click()
    press(page, "Restore Study 11")
    page.get_by_label("New id").fill("p11-old")
    audit(page)
    press(page, "Restore")
    expect(notice(page)).to_contain_text("Restored “Study 11”.")
    assert [stored(server, each)["title"] for each in ("p11", "p11-old")] == [
        "Newcomer",
        "Study 11",
    ]
    audit(page)
    press(page, "Purge Study 12")
    press(page, "Purge")
    expect(page.locator(".deleted > li", has_text="Study 12")).to_have_count(0)
    assert "Study 12" not in server.client.get("/history").text


def test_a_duplicate_is_merged_and_parted_again(server, page, audit):
    hang(server, 14)
    server.add("twin", encode_jpeg(paint(14, 500)), title="Copy", medium="Tempera")
    press(open_editor(page, "twin"), "Merge with another")
    merging = page.get_by_role("dialog", name="Merge")
    merging.get_by_role("button", name="Study 14").click()  # offered, as its look-alike
    merging.get_by_label("Study 14").check()
    expect(merging).to_contain_text("They differ in: Title.")
    audit(page)
    press(merging, "Merge")
    expect(notice(page)).to_contain_text("Merged twin into p14.")
    assert (stored(server, "p14")["medium"], len(keys_of(server, "p14"))) == ("Tempera", 2)
    undo(page)
    assert [len(keys_of(server, each)) for each in ("p14", "twin")] == [1, 1]


def test_a_crop_looks_as_its_preview_did_and_the_original_comes_back(server, page, audit):
    (before,) = hang(server, 15)["references"]
    editor = open_editor(page, "p15")
    press(editor, "Crop or rotate")
    for key in ("ArrowRight", "ArrowDown") * 4:
        page.get_by_label("Top left corner").press(f"Shift+{key}")
    press(page, "Rotate right")
    audit(page)
    preview = decode_image(page.locator(".pane").screenshot())
    press(page, "Apply")
    expect(editor.locator(".references")).to_contain_text("Cropped")
    (after,) = stored(server, "p15")["references"]
    assert (after["width"] > after["height"]) != (before["width"] > before["height"])
    result = decode_image(server.client.get(after["image_url"]).content)
    small = [cv2.resize(each, (24, 24), interpolation=cv2.INTER_AREA) for each in (preview, result)]
    assert np.corrcoef([each.ravel() for each in small])[0, 1] > 0.97
    press(editor, "Back to the original")
    expect(editor.locator(".references")).to_contain_text(f"{before['width']} × {before['height']}")


def test_the_work_found_in_a_reference_is_outlined_and_starts_the_crop(server, page, audit):
    outline = [[0.25, 0.2], [0.75, 0.2], [0.75, 0.8], [0.25, 0.8]]
    with Store.open(Settings(data=server.data)) as store, store.write() as writer:
        photo = prepare_pixels(view(18).photo, store.method.name)
        writer.add("in-place", {}, [replace(photo, work_outline=outline)])
    editor = open_editor(page, "in-place")
    drawn = editor.get_by_role("img", name="the work outlined").locator("polygon")
    expect(drawn).to_have_attribute("points", "240,108 720,108 720,432 240,432")
    audit(page)
    press(editor, "Crop or rotate")
    press(page, "Apply")
    expect(editor.locator(".references")).to_contain_text("480 × 324")
    press(editor, "Crop or rotate")  # starts from the last crop
    press(page, "Rotate left")
    press(page, "Apply")
    expect(editor.locator(".references")).to_contain_text("324 × 480")


def test_cancelling_a_slow_crop_leaves_the_picture_whole(server, page):
    hang(server, 16)
    before = keys_of(server, "p16")
    press(open_editor(page, "p16"), "Crop or rotate")
    page.get_by_label("Top left corner").press("Shift+ArrowRight")
    with slow(page, "POST", "**/crop") as sent:
        press(page, "Apply")
        sent()
        press(page, "Cancel")
    expect(notice(page)).to_contain_text("Cancelled.")
    assert keys_of(server, "p16") == before


def test_one_bad_file_does_not_stop_the_other_references(server, page):
    hang(server, 17)
    editor = open_editor(page, "p17")
    bad = {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"no picture"}
    files = [upload("a.jpg", paint(17, 300)), bad, upload("b.jpg", paint(17, 400))]
    editor.locator("input[type=file]").first.set_input_files(files)
    expect(notice(page)).to_contain_text("Added 2 references; 1 not added.")
    expect(editor.get_by_role("alert")).to_contain_text("notes.jpg was not added")
    expect(editor.locator(".references li")).to_have_count(3)
    undo(page)
    expect(editor.locator(".references li")).to_have_count(1)
