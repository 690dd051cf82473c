"""Importing a sheet from the admin page, and deciding on what was held back."""

import pytest
from playwright.sync_api import expect

from tests.pages.curator import notice, press
from tests.server.samples import picture


def choose(page, text, **pictures):
    page.get_by_role("link", name="Import").click()
    files = [
        {"name": f"{name}.jpg", "mimeType": "image/jpeg", "buffer": picture(seed)}
        for name, seed in pictures.items()
    ]
    page.get_by_label("Its pictures").set_input_files(files)
    sheet = {"name": f"{text[:3]}.csv", "mimeType": "text/csv", "buffer": text.encode("cp1252")}
    page.get_by_label("Sheet", exact=True).set_input_files(sheet)


@pytest.fixture
def stored(server):
    return lambda painting_id: server.client.get(f"/paintings/{painting_id}").json()


def test_a_curator_maps_applies_and_undoes(page, stored, audit):
    choose(page, "Inventory,Title,Description,Where\nm1,Città <3,Probably fake.,Hall\n", m1=21)
    expect(page.get_by_role("alert")).to_contain_text("not UTF-8")
    page.get_by_text("Options").click()
    page.get_by_label("Encoding").select_option("cp1252")
    expect(page.get_by_role("row", name="Title").first).to_contain_text("Città <3")
    expect(page.get_by_label("Field for Description")).to_have_value("")
    page.get_by_label("Field for Where").select_option("room")
    expect(page.get_by_text("Would be: 1 added")).to_be_visible()
    audit(page)
    assert "error" in stored("m1")
    press(page, "Apply")
    expect(notice(page)).to_contain_text("1 added")
    assert [stored("m1")[name] for name in ("title", "room", "description")] == [
        "Città <3",
        "Hall",
        "",
    ]
    press(notice(page), "Undo")
    expect(notice(page)).to_contain_text("Undone")
    assert "error" in stored("m1")


def test_a_curator_decides_on_what_was_held_back(page, server, stored, audit):
    rows = "id,image,title\n" + "".join(f"{n},{n}.jpg,Title {n}\n" for n in "abc")
    choose(page, rows, a=22, b=23, c=24)
    press(page, "Apply")
    expect(notice(page)).to_contain_text("3 added")

    choose(page, "id,image,title\na,a.jpg,\nb,b.jpg,\nc,c.jpg,\n")
    expect(page.get_by_role("alert")).to_contain_text("3 of 3 paintings would lose a field")
    expect(page.get_by_role("button", name="Apply")).to_have_count(0)

    choose(page, rows.replace("Title b", "Theirs"), a=25)
    expect(page.get_by_text("Would be: 0 added, 1 changed")).to_be_visible()
    server.client.patch("/paintings/b", json={"title": "Mine"})
    press(page, "Apply")
    expect(notice(page)).to_contain_text("has changed since this plan")
    press(page, "Apply")
    held = page.locator(".held > li")
    expect(held).to_contain_text(["does not seem to show the same work", "title is 'Mine'"])
    expect(held.first.locator("img")).to_have_count(2)
    audit(page)
    cover = stored("a")["references"][0]["key"]
    press(page, "Use the new picture: a")
    expect(held).to_have_count(1)
    press(page, "Dismiss: b")
    expect(page.get_by_text("Nothing is waiting for a decision.")).to_be_visible()
    assert stored("a")["references"][0]["key"] != cover
    assert stored("b")["title"] == "Mine"
