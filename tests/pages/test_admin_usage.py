"""Sessions, tablets, keys and counts on the admin page."""

import datetime

from playwright.sync_api import expect

from artglance.simulation.paintings import paint
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.pages.curator import notice, open_editor, press, sign_in, slow


def test_signing_out_or_a_revocation_clears_every_tab(server, device):
    page = device()
    made = server.client.post("/keys", json={"name": "Curator", "role": "admin"}).json()
    other = sign_in(page.context.new_page(), server, made["key"])
    open_editor(other, "p0")
    press(sign_in(page, server), "Sign out")
    expect(other.get_by_role("alert")).to_contain_text("signed out in another tab")
    expect(other.locator("dialog, .cell")).to_have_count(0)

    sign_in(page, server, made["key"]).get_by_role("link", name="Keys").click()
    expect(page.get_by_role("row", name="Curator")).to_contain_text("You are using this")
    server.client.delete(f"/keys/{made['id']}")
    expect(page.get_by_role("alert")).to_contain_text("no longer accepted", timeout=30_000)
    page.get_by_label("Admin key").fill(made["key"])
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("Check that you copied all of it")


def test_the_first_link_signs_in_once(server, device):
    with Store.open(Settings(data=server.data)) as store:
        link = f"{server.url}/admin#once={store.keys.create_first_admin().link_token}"
    first, second = device(), device()
    first.goto(link)
    expect(first.get_by_role("heading", name="Paintings")).to_be_visible()
    second.goto(link)
    expect(second.get_by_role("alert")).to_contain_text("has been used")


def test_a_tablet_is_paired_changed_and_unpaired(server, page, audit):
    server.client.post("/keys", json={"name": "Hall", "role": "kiosk", "room": "Closed wing"})
    page.get_by_role("link", name="Devices").click()
    row = page.get_by_role("row", name="Hall")
    expect(row).to_contain_text("Nothing on view")
    audit(page)
    press(page, "Change Hall")
    page.get_by_role("dialog").get_by_label("Room").select_option("")
    page.get_by_role("dialog").get_by_label("Language").select_option("it")
    press(page, "Save")
    expect(row).to_contain_text("All Italian")

    page.get_by_label("Name").fill("Hall")
    press(page, "Show QR code")
    press(page, "Pair again")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy")
    expect(notice(page)).to_contain_text("Copied")
    assert "#key=ag_" in page.evaluate("navigator.clipboard.readText()")
    page.keyboard.press("Escape")
    expect(row).to_contain_text("Its own")
    press(page, "Unpair Hall")
    press(page, "Unpair")
    expect(row).to_have_count(0)


def test_counts_for_any_dates_and_every_painting(server, page, audit):
    day, sketch = datetime.date(2020, 3, 4), prepare_pixels(paint(50, 64), "default")
    with Store.open(Settings(data=server.data)) as store:
        with store.write() as writer:
            for number in range(20):
                writer.add(f"old-{number}", {"hidden": True}, [sketch])
        revision = store.head().revision
        store.counts.add({(day, f"old-{n}", revision, "Attic"): 2 for n in range(20)}, {})
    page.get_by_role("link", name="Counts").click()
    expect(page.locator(".figures")).to_be_visible()
    with slow(page, "GET", "**/counts?days=7") as asked:
        page.get_by_label("Period").select_option("7")
        asked()
        page.get_by_label("From").fill("2020-01-01")
        page.get_by_label("To", exact=True).fill("2020-12-31")
        expect(page.get_by_role("row", name="Attic")).to_contain_text("40")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert download.value.path().read_text().count("2020-03-04,Attic") == 20
    press(page, "Show all 20 paintings")  # so the slow reply has not taken their place
    expect(page.get_by_role("region", name="Most recognized").get_by_role("row")).to_have_count(21)
    audit(page)
