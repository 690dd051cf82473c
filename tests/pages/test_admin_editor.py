"""Editing one painting: nothing typed is lost, and mistakes are explained."""

import itertools

import pytest
from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from tests.pages.curator import notice, open_editor, press, sign_in, slow

SEEDS = itertools.count(100)


@pytest.fixture
def work(server):
    """The id of a new painting."""
    seed = next(SEEDS)
    return server.add(f"w{seed}", encode_jpeg(paint(seed, 200)), title="Harbour")["id"]


def stored(server, painting_id):
    return server.client.get(f"/paintings/{painting_id}").raise_for_status().json()


def colleague(server, painting_id, **changes):
    server.client.patch(f"/paintings/{painting_id}", json=changes).raise_for_status()


def save(page):
    press(page, "Save")
    expect(page.locator("dialog")).to_have_count(0)


def add_language(editor, typed):
    editor.get_by_label("Language", exact=True).fill(typed)
    press(editor, "Add a language")


def test_two_edits_of_one_field_are_both_shown(server, page, work, audit):
    editor = open_editor(page, work)
    editor.get_by_label("Description").fill("Mine.")
    editor.get_by_label("Title").fill("My title")
    editor.get_by_label("Artist").fill("Only mine")
    colleague(server, work, description="Theirs.", title="Their title")
    press(page, "Save")
    description = page.get_by_role("group", name="Description")
    expect(description.locator(".quoted")).to_have_text(["Theirs.", "Mine."])
    assert stored(server, work)["description"] == "Theirs."
    audit(page)
    description.get_by_label("Keep both").check()
    page.get_by_role("group", name="Title").get_by_label("Keep theirs").check()
    press(page, "Save choice")
    expect(page.locator("dialog")).to_have_count(0)
    saved = stored(server, work)
    assert saved["description"] == "Theirs.\n\nMine."
    assert (saved["title"], saved["artist"]) == ("Their title", "Only mine")


def test_edits_to_one_translation_merge_even_across_a_rename(server, page, work):
    editor = open_editor(page, work)
    editor.get_by_text("Translations").click()
    add_language(editor, "fr")
    editor.get_by_role("group", name="French").get_by_label("Title").fill("Le port")
    colleague(server, work, id=f"{work}b", translations={"fr": {"description": "Le soir."}})
    server.add(work, encode_jpeg(paint(99, 200)))
    save(page)
    french = stored(server, f"{work}b")["translations"]["fr"]
    assert french == {"title": "Le port", "description": "Le soir."}
    assert stored(server, work)["translations"] == {}


def test_unsaved_text_survives_a_reload_and_back(server, page, work):
    colleague(server, work, credit="Two\r\nlines")
    open_editor(page, work).get_by_label("Description").fill("An hour's work")
    colleague(server, work, description="Meanwhile", artist="Turner")
    page.reload()
    expect(page.get_by_label("Description")).to_have_value("An hour's work")
    expect(page.get_by_label("Artist")).to_have_value("Turner")
    page.go_back()
    assert page.url == "about:blank"
    page.go_forward()
    press(page, "Save")
    page.get_by_label("Keep mine").check()  # the draft still knows what it was typed over
    press(page, "Save choice")
    expect(notice(page)).to_contain_text("Saved.")
    saved = stored(server, work)
    assert (saved["description"], saved["credit"]) == ("An hour's work", "Two\r\nlines")
    assert "hour" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_unsaved_text_outlives_a_revoked_key_out_of_sight(server, device, work):
    key = server.client.post("/keys", json={"name": "Leaver", "role": "admin"}).json()
    page = sign_in(device(), server, key["key"])
    page.get_by_label("Select Study 0").check()
    press(page, "Show")
    open_editor(page, work).get_by_label("Description").fill("Insured for millions")
    server.client.delete(f"/keys/{key['id']}")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("unsaved changes will then come back")
    expect(page.locator("dialog, textarea, .cell, .notice")).to_have_count(0)
    page.get_by_label("Admin key").fill(server.admin_key)
    press(page, "Sign in")
    expect(page.get_by_label("Description")).to_have_value("Insured for millions")
    save(page)
    assert stored(server, work)["description"] == "Insured for millions"


def test_text_typed_during_a_slow_save_is_kept(server, page, work):
    description = open_editor(page, work).get_by_label("Description")
    description.fill("First.")
    colleague(server, work, artist="Theirs")
    with slow(page, "PATCH", "**/paintings/*") as sent:
        press(page, "Save")
        sent()
        description.fill("First. Second.")
        page.get_by_label("Artist").fill("Mine")
    expect(notice(page)).to_contain_text("except for what you have typed since")
    expect(description).to_have_value("First. Second.")
    press(page, "Save")
    page.get_by_role("group", name="Artist").get_by_label("Keep theirs").check()
    press(page, "Save choice")
    expect(page.locator("dialog")).to_have_count(0)
    saved = stored(server, work)
    assert (saved["description"], saved["artist"]) == ("First. Second.", "Theirs")


@pytest.mark.parametrize("reloading", [False, True])
def test_edits_to_a_painting_deleted_meanwhile_can_be_saved(server, page, work, reloading):
    open_editor(page, work).get_by_label("Description").fill("Late")
    server.client.delete(f"/paintings/{work}")
    page.reload() if reloading else press(page, "Save")
    press(page, "Restore")
    expect(page.get_by_text("has been deleted")).to_have_count(0)
    save(page)
    assert stored(server, work)["description"] == "Late"


def test_an_extra_field_cannot_take_a_name_in_use(server, page, work, audit):
    colleague(server, work, extra={"Valuation": "9"})
    editor = open_editor(page, work)
    editor.get_by_text("Extra fields").click()
    press(editor, "Add a field")
    editor.get_by_label("Field value").last.fill("10")
    for name, why in [("Valuation", "already a field called"), ("hidden", "its own place")]:
        editor.get_by_label("Field name").last.fill(name)
        press(page, "Save")
        expect(editor.locator(".mistake")).to_contain_text(why)
    audit(page)
    editor.get_by_label("Field name").last.fill("Insurance")
    expect(editor.locator(".mistake")).to_have_count(0)
    save(page)
    assert stored(server, work)["extra"] == {"Valuation": "9", "Insurance": "10"}


def test_a_language_is_chosen_by_name_or_by_any_code(server, page, work):
    editor = open_editor(page, work)
    editor.get_by_text("Translations").click()
    add_language(editor, "Elvish")
    expect(editor.locator(".mistake")).to_contain_text("Choose a language")
    for typed in ("Italian", "ita", "italiano", "Deutsch"):
        add_language(editor, typed)
    expect(editor.locator(".translation b")).to_have_text(["Italian", "German"])
    editor.get_by_role("group", name="Italian").get_by_label("Title").fill("Il porto")
    save(page)
    assert stored(server, work)["translations"] == {"it": {"title": "Il porto"}}


def test_errors_use_the_forms_words_and_clear_when_mended(server, page, work):
    editor = open_editor(page, work)
    editor.get_by_label("On view from").fill("2030-05-01")
    for label, wrong, words, right in [
        ("On view until", "2030-04-01", "“On view until” is before “On view from”", "2030-06-01"),
        ("Artist", "x" * 4001, "Artist: it can hold at most 4000", "Turner"),
        ("Id", "p0", "Another painting has this id", work),
        ("Link", "see the file", "Give an address", "www.example.org/harbour"),
    ]:
        editor.get_by_label(label, exact=True).fill(wrong)
        press(page, "Save")
        expect(editor.locator(".mistake")).to_contain_text(words)
        editor.get_by_label(label, exact=True).fill(right)
        expect(editor.locator(".mistake")).to_have_count(0)
    save(page)
    link = open_editor(page, work).get_by_role("link", name="Open its link")
    expect(link).to_have_attribute("href", "https://www.example.org/harbour")
