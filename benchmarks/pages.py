"""Time both pages in headless Chromium, with 100 and with 10,000 paintings.

    python -m benchmarks.pages [--keep DIR]

The filler paintings repeat a few small pictures: they weigh on lists and searches as any
would, but say nothing about the speed of matching, which `benchmarks.gallery` measures.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from artglance.simulation.paintings import SUBJECTS, paint
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.cli.opening import open_store
from artglance_server.runtime.live_collection import load_collection
from tests.pages import chromium
from tests.pages.scenes import Camera, upload, view
from tests.serving import Server

SIZES = (100, 10_000)
ROUNDS = 5
# Playwright's own waiting backs off to half a second, which is too coarse to time with.
SHOWN = """([selector, text]) => new Promise(function check(resolve) {
    const found = document.querySelector(selector)?.textContent.includes(text);
    found ? resolve() : setTimeout(check, 5, resolve);
})"""


def build(data, count):
    if data.exists():
        return
    with open_store(data, create=True) as store:
        fillers = [prepare_pixels(paint(seed, 64), store.method.name) for seed in range(100)]
        with store.write() as writer:
            for n in range(count):
                fields = {"title": f"{SUBJECTS[n % 4]} {n}", "room": str(n % 40)}
                writer.add(f"filler-{n}", fields, [fillers[n % len(fillers)]])
        load_collection(store)


def measure(browser, camera, server):
    """Median milliseconds for each thing that a curator or a visitor waits for."""
    times = defaultdict(list)

    def timed(name, act, page, selector, text):
        start = time.perf_counter()
        act()
        page.evaluate(SHOWN, [selector, text])
        times[name].append(1000 * (time.perf_counter() - start))

    admin, kiosk = (browser.new_page(permissions=["camera"]) for _ in range(2))
    admin.goto(f"{server.url}/admin#key={server.admin_key}")
    admin.wait_for_selector(".cell")

    def use_grid():
        timed("admin: open the grid", admin.reload, admin, ".cell", "filler")
        turn = admin.locator(".pager button").last
        timed("admin: next page", lambda: turn.dispatch_event("click"), admin, ".pager", "Page 2")
        box = admin.locator("[type=search]")
        timed(
            "admin: misspelt search", lambda: box.fill("harbuor 77"), admin, ".cell", "harbour 77"
        )

    def add_and_name(seed):
        def add():
            file = upload(f"new-{seed}.jpg", paint(seed))
            admin.set_input_files(".heading [type=file]", file)

        camera.show(view(seed).photo)
        kiosk.wait_for_timeout(rng.uniform(700, 1100))
        timed("file chosen in admin to kiosk's card", add, kiosk, "#card h2", f"new-{seed}")

    def turn_to(seed):
        photo = view(seed).photo
        kiosk.wait_for_timeout(rng.uniform(300, 500))
        name = "painting before the camera to its card"
        timed(name, lambda: camera.show(photo), kiosk, "#card h2", f"new-{seed}")

    rng, seeds = np.random.default_rng(0), range(1000, 1000 + ROUNDS)
    for _ in seeds:
        use_grid()
    kiosk.goto(f"{server.url}/#key={server.make_key('kiosk')}")
    for action in (add_and_name, turn_to):
        for seed in seeds:
            action(seed)
    for page in (admin, kiosk):
        page.close()
    for seed in seeds:
        server.client.delete(f"/paintings/new-{seed}")
    return {name: statistics.median(values) for name, values in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="build the catalogues here, and use them again")
    keep = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        camera = Camera(Path(scratch) / "camera.y4m")
        browser = chromium.launch(playwright, camera.path)
        results = []
        for size in SIZES:
            build(data := (keep or Path(scratch)) / str(size), size)
            with Server(data) as server:
                results.append(measure(browser, camera, server))
    small, large = results
    print(f"{'median ms':40}{SIZES[0]:>8,}{SIZES[1]:>8,}   ratio")
    for name in small:
        print(f"{name:40}{small[name]:8.0f}{large[name]:8.0f}{large[name] / small[name]:8.2f}")


if __name__ == "__main__":
    main()
