"""The devices that visitors hold, and what is checked on each of their screens."""

import cv2
import numpy as np
from playwright.sync_api import expect

TABLET = {"viewport": {"width": 1024, "height": 768}, "has_touch": True}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}

SMALL_TARGETS = """() => [...document.querySelectorAll("button, a, select, input, summary, audio")]
    .filter((target) => {
        const { width, height } = target.getBoundingClientRect();
        return width > 0 && Math.min(width, height) < 43.9;
    })
    .map((target) => target.outerHTML)"""


def _open(device, address, before, options):
    page = device(**{"service_workers": "block", **options})
    page.clock.install()
    if before:
        before(page)
    page.goto(address)
    return page


def open_kiosk(device, server, settings="", before=None, **options):
    """A paired tablet. `before` is given the page before it loads."""
    address = f"{server.url}/#key={server.make_key('kiosk')}&{settings}"
    page = _open(device, address, before, TABLET | options)
    expect(page.locator("#browse")).to_be_visible()
    return page


def open_phone(device, address, before=None, **options):
    return _open(device, address, before, PHONE | options)


def title(page):
    return page.locator("#card .name h2")


def presence(page):
    return page.locator("#presence")


def tap(page, name):
    page.get_by_role("button", name=name).last.tap()


def pinch(page, *reaches):
    """Moves two fingers, each this far from one point."""
    touch = page.context.new_cdp_session(page)
    for step, reach in enumerate(reaches):
        points = [{"x": 250 + side * reach, "y": 250} for side in (-1, 1)]
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def pick(page, name):
    page.locator("#browse").tap()
    page.locator("#gallery").get_by_role("button", name=name).tap()
    expect(title(page)).to_have_text(name)


def check(page, audit):
    """Accessible, no wider than the screen, and with nothing too small to touch."""
    audit(page)
    assert page.evaluate(SMALL_TARGETS) == []
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def edit(server, painting_id, **fields):
    server.client.patch(f"/paintings/{painting_id}", json=fields).raise_for_status()


def scan(code):
    """The text of the QR code that an element shows."""
    picture = cv2.imdecode(np.frombuffer(code.screenshot(), np.uint8), 0)
    return cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0]
