"""A real Chromium, whose camera shows what the test chooses."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.pages import chromium
from tests.pages.curator import sign_in
from tests.pages.scenes import Camera, hang
from tests.serving import Server

AXE = Path(__file__).parents[2] / ".venv/node_modules/axe-core/axe.min.js"

expect.set_options(timeout=15_000)


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def camera_file(tmp_path_factory):
    return tmp_path_factory.mktemp("camera") / "camera.y4m"


@pytest.fixture
def camera(camera_file):
    return Camera(camera_file)


# Playwright keeps an event loop running, which must not outlive these tests.
@pytest.fixture(scope="module")
def browser(camera_file):
    if not chromium.PATH:
        missing("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield chromium.launch(playwright, camera_file)


@pytest.fixture
def device(browser, camera):
    """Makes a page on a new device. A script error or a breach of the CSP fails the test."""
    contexts, faults = [], []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def answer(dialog):
        if dialog.type != "beforeunload":
            faults.append(dialog.message)
        dialog.accept()

    def make(**options):
        context = browser.new_context(**{"permissions": ["camera"], "locale": "en-GB", **options})
        contexts.append(context)
        context.set_default_timeout(15_000)
        context.on("console", note)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("dialog", answer)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def audit():
    """Checks the page as it stands with axe-core."""

    def check(page):
        if not AXE.exists():
            missing("needs axe-core: npm install --prefix .venv axe-core")
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text(encoding="utf-8"))
        violations = page.evaluate(
            """async () => {
                document.getAnimations().forEach((animation) => animation.finish());
                const options = { preload: false, resultTypes: ["violations"] };
                const { violations } = await axe.run(options);
                return violations.map((v) => [v.impact, v.id, v.nodes.map((node) => node.html)]);
            }"""
        )
        assert violations == []

    return check


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """A museum with three paintings in room 1 and one in room 2."""
    with Server(tmp_path_factory.mktemp("museum"), "--public") as server:
        for seed, room in enumerate("1112"):
            hang(server, seed, room=room)
        yield server


@pytest.fixture
def page(server, device):
    """The admin page, signed in."""
    return sign_in(device(), server)
