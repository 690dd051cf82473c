"""The visitor's page without the camera: browsing, numbers, links, listening and My visit."""

from functools import partial

import pytest
from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from tests.pages.scenes import hang, until
from tests.pages.visitors import (
    check,
    edit,
    open_kiosk,
    open_phone,
    pick,
    scan,
    tap,
    title,
)
from tests.serving import Server

SILENT_MP3 = b"\xff\xfb\x18\xc0".ljust(144, b"\0") * 2000  # frames of 36 ms
# Headless Chromium has no voices.
VOICES = """
    window.said = [];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    Object.assign(speechSynthesis, {
        getVoices: () => [{ lang: "en-GB", localService: true }, { lang: "it-IT" }],
        speak: (utterance) => said.push(utterance),
        cancel: () => said.pop()?.onend(),
    });"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("museum")
    with Server(folder, "--public-browse", env={"ARTGLANCE_LANGUAGE": "en"}) as server:
        for seed, room in enumerate("1112"):
            hang(server, seed, room=room, description="A quiet scene.", medium="Oil")
        edit(server, "p3", label_number=40)
        italian = {"title": "Veduta del porto", "description": "Una scena quieta."}
        edit(server, "p1", translations={"it": italian})
        yield server


@pytest.fixture
def kiosk(server, device):
    return partial(open_kiosk, device, server, permissions=[])


def test_browsing_by_keyboard_and_leaving_by_back(kiosk, audit):
    page = kiosk("room=1&lang=fr")
    page.get_by_role("button", name="Parcourir").press("Enter")
    expect(page.locator("#gallery .title")).to_have_text(["Study 0", "Study 1", "Study 2"])
    check(page, audit)
    page.go_back()
    expect(page.locator("#gallery")).to_be_hidden()
    expect(page.locator("#browse")).to_be_focused()

    page.keyboard.press("Enter")
    page.locator("#search").fill("stuby p1")
    expect(page.locator("#gallery .title")).to_have_text(["Study 1"])
    page.get_by_role("button", name="Study 1").press("Enter")
    expect(title(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#card")).to_be_hidden()
    expect(page.locator("#reading")).to_be_focused()


def test_a_card_from_the_second_page_changes_language_field_by_field(server, kiosk):
    for number in range(48):
        server.add(f"f{number}", encode_jpeg(paint(50, 64)), title=f"Filler {number}", room="9")
    hang(server, 4, room="9", medium="Oil", translations='{"it": {"title": "Studio"}}')
    page = kiosk("room=9")
    page.locator("#browse").tap()
    tap(page, "Show more")
    tap(page, "Study 4")
    page.locator("#language").select_option("it")
    expect(title(page)).to_have_text("Studio")
    expect(title(page)).to_have_attribute("lang", "it")
    expect(page.locator("#card").get_by_text("Oil")).to_have_attribute("lang", "en")

    tap(page, "Chiudi")
    page.locator("#language").select_option("de")
    pick(page, "Filler 0")
    expect(page.locator("#presence")).to_have_text("Aus der Sammlung")
    expect(page.locator("#keep")).to_have_text("Merken")


@pytest.mark.parametrize(("paired", "room"), [("lang=fr", "Salle 1"), ("", "Room 1")])
def test_a_kiosk_forgets_its_visitor(kiosk, paired, room):
    page = kiosk(f"room=1&{paired}")
    pick(page, "Study 0")
    page.locator("#keep").tap()
    description = page.locator(".description")
    size = partial(description.evaluate, "(text) => parseFloat(getComputedStyle(text).fontSize)")
    usual = size()
    page.locator("#larger").tap()
    assert size() > 1.3 * usual > 1.3 * 18
    page.locator("#language").select_option("de")
    expect(page.locator("#place")).to_have_text("Saal 1")
    assert "kept" not in page.evaluate("JSON.stringify(localStorage)")

    page.clock.fast_forward("02:00")
    expect(page.locator("#card")).to_be_hidden()
    expect(page.locator("#place")).to_have_text(room)
    expect(page.locator("#kept-count")).to_be_empty()
    expect(page.locator("#larger")).to_have_attribute("aria-pressed", "false")


def test_a_visit_goes_home_by_qr_code(server, kiosk, device, audit):
    page = kiosk("room=1")
    for name in ("Study 2", "Study 1", "Study 0"):
        pick(page, name)
        page.get_by_role("button", name="Keep").press("Space")
    tap(page, "My visit")
    tap(page, "Remove: Study 1")
    expect(page.locator("#visit .title")).to_have_text(["Study 2", "Study 0"])
    check(page, audit)

    phone = open_phone(device, scan(page.locator("#hand-over img")))
    expect(phone.locator("#visit .title")).to_have_text(["Study 2", "Study 0"])
    check(phone, audit)
    phone.reload()
    tap(phone, "My visit")
    edit(server, "p2", hidden=True)
    expect(phone.locator("#visit-status")).to_contain_text("not on view")
    edit(server, "p2", hidden=False)
    phone.locator("#visit .tile", has_text="Study 2").tap()
    expect(title(phone)).to_have_text("Study 2")


def test_a_phone_may_use_the_keypad_and_search(server, device, audit):
    page = open_phone(device, server.url, permissions=[])
    tap(page, "Number")
    page.keyboard.type("98x765\n")
    expect(page.locator("#keypad-status")).to_have_text("No work has that number.")
    check(page, audit)
    for key in [*"407", "Erase a digit", "Show the work"]:
        page.locator("#keypad").get_by_role("button", name=key).tap()
    expect(title(page)).to_have_text("Study 3")
    tap(page, "Browse")
    page.locator("#search").fill("p2")
    tap(page, "Study 2")
    expect(title(page)).to_have_text("Study 2")


def test_a_recording_waits_to_be_played_and_holds_off_the_reset(server, kiosk, audit):
    hang(server, 5, room="5", alt_text="Boats at a quay", dimensions="73 by 92 cm")
    upload = server.client.post("/recordings?painting_id=p5", content=SILENT_MP3)
    edit(server, "p5", audio=upload.json()["name"], transcript="Stand well back.")
    page = kiosk("room=5")
    pick(page, "Study 5")
    expect(page.get_by_role("img", name="Boats at a quay")).to_be_visible()
    expect(page.locator(".facts")).to_have_text("73 by 92 cm")
    page.get_by_text("Transcript").tap()
    expect(page.get_by_text("Stand well back.")).to_be_visible()
    audio = page.locator("audio")
    until(page, lambda: audio.evaluate("(audio) => audio.seekable.length"))
    assert audio.evaluate("(audio) => [audio.paused, audio.seekable.end(0) > 70]") == [True, True]
    check(page, audit)

    audio.press("Space")
    expect(audio).to_have_js_property("paused", False)
    edit(server, "p0", credit="A change elsewhere")
    with page.expect_response("**/cards?*"):
        page.clock.fast_forward("02:00")
    assert not audio.evaluate("(audio) => audio.paused")


def test_a_text_is_read_aloud_on_request_and_only_by_a_local_voice(kiosk):
    page = kiosk("room=1", before=lambda page: page.add_init_script(VOICES))
    pick(page, "Study 1")
    said = partial(page.evaluate, "said.map(({ text, lang }) => [text, lang])")
    assert said() == []
    tap(page, "Read aloud")
    assert said() == [["A quiet scene.", "en-GB"]]
    tap(page, "Stop reading")
    assert said() == []

    tap(page, "Read aloud")
    page.locator("#language").select_option("it")
    expect(title(page)).to_have_text("Veduta del porto")
    expect(page.locator(".reader")).to_be_hidden()
    until(page, lambda: not said())
