"""Shapes, details, recordings, the card's preview and labels, on the admin page."""

import cv2
import numpy as np
from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.objects import view_of
from artglance_server.demo_guide import recording
from tests.pages.curator import cell, notice, open_editor, press, sign_in
from tests.pages.scenes import hang
from tests.pages.test_admin_editor import add_language, colleague, save, stored
from tests.server.walks import walk

SKY = {"title": "Sky", "text": "", "outline": [[0.1, 0.1], [0.4, 0.1], [0.4, 0.3]]}


def choose(page, within, button, name, data):
    with page.expect_file_chooser() as chooser:
        press(within, button)
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_a_curator_sees_what_was_inferred_sets_it_and_adds_a_walk(server, page, audit):
    server.add("vase", encode_jpeg(view_of(1)), dimensions="height 2 m")
    editor = open_editor(page, "vase")
    shape, close_ups = (editor.get_by_role("combobox", name=n) for n in ("Shape", "Close-ups"))
    expect(shape.locator(":checked")).to_have_text("Automatic: round, by its pictures")
    expect(close_ups.locator(":checked")).to_have_text("Automatic: yes, by its size")
    close_ups.select_option("No")
    choose(page, editor, "Add a walk-around video", "walk.mp4", walk(1, 70))
    expect(editor.locator(".caution")).to_contain_text("walk.mp4 left a gap")
    expect(shape).to_have_value("round")
    audit(page)
    save(page)
    assert stored(server, "vase")["indexed_as"]["close_ups"] is False

    editor = open_editor(page, "vase")
    expect(close_ups).to_have_value("false")
    close_ups.select_option("")
    shape.select_option("Flat")
    save(page)
    found = stored(server, "vase")["indexed_as"]
    assert (found["shape"], found["close_ups"]) == ("flat", True)


def test_a_detail_is_marked_by_pointer_or_keys_beside_a_colleagues(server, page, audit):
    hang(server, 31)
    editor = open_editor(page, "p31")
    press(editor, "Mark a detail")
    dialog = page.get_by_role("dialog", name="Mark a detail")
    picture = dialog.get_by_alt_text("The picture to mark")
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    x, y, width, height = picture.bounding_box().values()
    page.mouse.move(x + 0.9 * width, y + 0.8 * height)
    page.mouse.down()
    page.mouse.move(x + 0.7 * width, y + 0.5 * height)
    page.mouse.up()
    dialog.get_by_role("button", name="Top left").press("Shift+ArrowLeft")
    dialog.get_by_label("Title").fill("<b>Sail</b>")
    choose(page, dialog, "Add a recording", "sail.mp3", recording("en"))
    expect(dialog.locator("audio")).to_be_visible()
    dialog.get_by_text("Translations").click()
    add_language(dialog, "Italian")
    dialog.get_by_role("group", name="Italian", exact=True).get_by_label("Title").fill("Vela")
    audit(page)
    colleague(server, "p31", details=[SKY])
    press(dialog, "Save detail")
    expect(editor.locator(".marked li")).to_have_count(2)
    sky, sail = stored(server, "p31")["details"]
    assert (sky, sail["translations"]) == (SKY, {"it": {"title": "Vela"}})
    assert np.allclose(sail["outline"][::2], [[0.65, 0.5], [0.9, 0.8]], atol=0.01)
    assert sail["audio"].endswith(".mp3")

    press(editor, "Edit Sky")
    page.get_by_role("dialog", name="Edit a detail").get_by_label("Text").fill("Pale")
    press(page, "Save detail")
    expect(page.locator("dialog")).to_have_count(1)
    assert stored(server, "p31")["details"] == [SKY | {"text": "Pale"}, sail]
    press(editor, "Remove <b>Sail</b>")
    expect(editor.locator(".marked li")).to_have_count(1)
    press(notice(page), "Undo")
    expect(editor.locator(".marked li")).to_have_count(2)


def test_the_preview_shows_unsaved_words_and_recordings_of_a_hidden_work(server, device, audit):
    hang(server, 32, hidden="yes")
    colleague(server, "p32", details=[SKY], translations={"it": {"title": "Studio"}})
    page = sign_in(device(has_touch=True, locale="it-IT"), server)
    editor = open_editor(page, "p32")
    editor.get_by_label("Alt text").fill("A green hill")
    own = editor.get_by_role("group", name="Recording", exact=True)
    choose(page, own, "Add a recording", "notes.mp3", b"not audio")
    expect(own.get_by_role("alert")).to_contain_text("not an MP3, M4A or Ogg file")
    choose(page, own, "Add a recording", "tour.mp3", recording("en"))
    expect(own.locator("audio")).to_be_visible()
    editor.get_by_text("Translations").tap()
    italian = editor.get_by_role("group", name="Italian recording")
    choose(page, italian, "Add a recording", "giro.mp3", recording("it"))
    expect(italian.locator("audio")).to_be_visible()

    editor.get_by_role("button", name="Preview card").tap()
    card = page.locator(".card")
    expect(card.get_by_alt_text("A green hill")).not_to_have_js_property("naturalWidth", 0)
    expect(card).to_contain_text("Study 32")
    expect(card).to_contain_text("Sky")
    audit(page)
    page.get_by_role("combobox", name="Language").last.select_option("Italian")
    expect(card).to_contain_text("Studio")
    assert page.request.get(
        server.url + card.locator("audio").get_attribute("src")
    ).body() == recording("it")
    assert stored(server, "p32")["audio"] == ""
    page.keyboard.press("Escape")
    save(page)
    assert len(stored(server, "p32")["recording_urls"]) == 2


def test_a_printed_label_opens_its_work_on_a_strangers_phone(server, page, device, audit):
    for name in ("p0", "p1"):
        cell(page, name).get_by_role("checkbox").check()
    press(page, "Print labels")
    press(page, "Make labels")
    expect(page.locator("dialog .keypad-number")).to_have_text(["1", "2"])
    expect(page.locator("dialog .caution")).to_contain_text("this computer only")
    audit(page)
    page.emulate_media(media="print")
    expect(page.locator("dialog")).to_be_hidden()
    code = page.locator("#printed img").last.screenshot()
    pixels = cv2.imdecode(np.frombuffer(code, np.uint8), cv2.IMREAD_GRAYSCALE)
    link = cv2.QRCodeDetector().detectAndDecode(cv2.resize(pixels, None, fx=4, fy=4))[0]
    phone = device(is_mobile=True, has_touch=True)
    phone.goto(link)
    expect(phone.locator(".card h2")).to_have_text("Study 1")
