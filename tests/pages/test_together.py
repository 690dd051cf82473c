"""The two pages with each other, and with a server that comes and goes."""

import signal

import psutil
import pytest
from playwright.sync_api import expect

from artglance.simulation.paintings import paint
from tests.pages.scenes import hang, until, upload, view
from tests.pages.visitors import presence, scan, tap
from tests.serving import Server

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("empty")) as server:
        yield server


@pytest.fixture
def admin(server, device):
    page = device()
    page.goto(f"{server.url}/admin#key={server.admin_key}")
    return page


def signal_all(server, number):
    first = psutil.Process(server.process.pid)
    for process in (first, *first.children(recursive=True)):
        process.send_signal(number)


def test_a_painting_added_by_a_curator_is_named_by_a_waiting_kiosk(
    server, admin, device, camera, audit
):
    expect(admin.get_by_text("Hang your first painting")).to_be_visible()
    audit(admin)
    camera.show(view(5).photo)
    kiosk = device()
    with kiosk.expect_response("**/recognize?*") as unknown:
        kiosk.goto(f"{server.url}/#key={server.make_key('kiosk')}")
    assert unknown.value.json()["matches"] == []

    admin.locator(".heading input[type=file]").set_input_files(upload("Quay_at_dusk.jpg", paint(5)))
    expect(admin.locator("#uploads")).to_contain_text("Added 1 painting")
    expect(kiosk.locator("#card h2")).to_have_text("Quay at dusk", timeout=1000)


def test_a_paired_kiosk_is_no_admin_and_outlives_its_server(server, admin, device, camera, audit):
    hang(server, 6, room="Salle 2 & 3")
    tablet = device(has_touch=True)
    tablet.goto(server.url)
    expect(tablet.get_by_text("This device is not paired")).to_be_visible()
    audit(tablet)

    admin.get_by_role("link", name="Devices").click()
    admin.get_by_label("Name").fill("Stairs")
    admin.get_by_label("Room").select_option("Salle 2 & 3")
    admin.get_by_label("Language").select_option("es")
    admin.get_by_role("button", name="Show QR code").click()
    link = scan(admin.locator("img.code"))
    audit(admin)
    tablet.goto(link)
    expect(tablet.get_by_role("button", name="Explorar")).to_be_visible()
    assert "key" not in tablet.url

    key = tablet.evaluate("JSON.parse(localStorage['artglance.kiosk.1']).key")
    calls = ["GET /paintings", "DELETE /paintings/p6", "GET /keys", "POST /keys", "GET /counts"]
    with server.client_for(key) as client:
        assert {client.request(*call.split()).status_code for call in calls} == {403}

    until(tablet, lambda: tablet.evaluate("caches.match('/').then(Boolean)"))
    tablet.clock.install()  # only now, as it hides from the page which files it loaded
    camera.show(view(6).photo)
    expect(presence(tablet)).to_have_text("Ante usted")
    signal_all(server, signal.SIGSTOP)  # it takes calls, and answers none
    try:
        tablet.wait_for_timeout(500)  # for its next call
        tablet.clock.fast_forward(5000)
        expect(presence(tablet)).not_to_have_text("Ante usted", timeout=2000)
        tablet.reload()
        expect(tablet.locator("#place")).to_have_text("Salle 2 & 3")
    finally:
        signal_all(server, signal.SIGCONT)
    expect(presence(tablet)).to_have_text("Ante usted")

    server.stop()
    expect(tablet.locator("#status")).to_contain_text("Reconectando")
    tablet.reload()  # a reboot while the server is still away
    expect(tablet.locator("#status")).to_contain_text("Reconectando")
    expect(tablet.locator("#place")).to_have_text("Salle 2 & 3")
    tap(tablet, "Explorar")
    expect(tablet.locator("#gallery-status")).to_contain_text("Reconectando")
    server.start()
    expect(tablet.locator("#gallery .title")).to_have_text(["Study 6"])
    tablet.keyboard.press("Escape")
    expect(tablet.locator("#card h2")).to_have_text("Study 6")
    expect(tablet.locator("#status")).to_be_empty()

    admin.keyboard.press("Escape")
    admin.get_by_role("link", name="Keys", exact=True).click()
    admin.get_by_role("button", name="Revoke Stairs").click()
    admin.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(admin.get_by_text("Revoked.")).to_be_visible()
    camera.show(view(5).photo)
    expect(tablet.locator("#pairing")).to_be_visible()


def test_a_kiosk_given_an_admin_key_keeps_only_a_kiosk_key(server, device):
    page = device(service_workers="block", permissions=[])
    page.clock.install()
    page.goto(server.url)
    page.get_by_label("Key").fill("wröng ключ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")
    page.get_by_label("Key").fill(server.admin_key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Browse")).to_be_visible()
    assert server.admin_key not in page.evaluate("JSON.stringify(localStorage)")

    # Staff move it from their desk, and it follows within a minute.
    keys = server.client.get("/keys").json()["items"]
    (own,) = [key["id"] for key in keys if key["name"].startswith("Kiosk 2")]
    server.client.patch(f"/keys/{own}", json={"room": "7", "language": "it"}).raise_for_status()
    page.clock.fast_forward("01:01")
    expect(page.locator("#place")).to_have_text("Sala 7")

    page.goto(f"{server.url}/#key={server.make_key('kiosk')}")
    expect(page.locator("#place")).to_have_text("Artglance")
    expect(page.locator("#browse")).to_have_text("Browse")
    assert own not in server.client.get("/keys").text


def test_markup_and_script_links_in_the_catalogue_are_harmless(server, admin, device, camera):
    texts = dict.fromkeys(["title", "artist", "room", "description", "credit"], HOSTILE)
    hang(server, 9, **texts, link="javascript:alert(3)")
    camera.show(view(9).photo)
    kiosk = device()
    policy = kiosk.goto(f"{server.url}/#key={server.make_key('kiosk')}").headers[
        "content-security-policy"
    ]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    expect(kiosk.locator("#card h2")).to_have_text(HOSTILE)

    assert admin.reload().headers["content-security-policy"] == policy
    admin.get_by_role("button", name=HOSTILE).click()
    expect(admin.locator("dialog h2")).to_have_text(HOSTILE)
    expect(admin.get_by_label("Link")).to_have_value("javascript:alert(3)")
    for page in (kiosk, admin):
        expect(page.locator("body script, [onerror], [href^='javascript']")).to_have_count(0)
