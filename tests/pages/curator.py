"""What a curator does on the admin page."""

import base64
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.pages.scenes import until

# A script cannot make a real folder to drop, so these stand in for the browser's entries.
DROP = """(zone, tree) => {
    const entry = ([name, content]) => {
        if (typeof content === "string") {
            const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
            return { name, isFile: true, file: (give) => give(new File([bytes], name)) };
        }
        const left = Object.entries(content).map(entry);
        const reader = { readEntries: (give) => give(left.splice(0)) };
        return { name, isDirectory: true, createReader: () => reader };
    };
    const item = (each) => ({ kind: "file", webkitGetAsEntry: () => entry(each) });
    const dataTransfer = { types: ["Files"], items: Object.entries(tree).map(item) };
    zone.dispatchEvent(Object.assign(new Event("drop", { bubbles: true }), { dataTransfer }));
}"""


def sign_in(page, server, key=None):
    page.goto(f"{server.url}/admin#key={key or server.admin_key}")
    expect(page.locator(".cell").first).to_be_visible()
    return page


def press(within, name):
    within.get_by_role("button", name=name, exact=True).last.click()


def notice(page):
    return page.locator(".notice").last


def cell(page, painting_id):
    return page.locator(f".cell[data-id='{painting_id}']")


def open_editor(page, painting_id):
    """Opens a painting, which may have been added since the page was loaded."""
    page.evaluate("dispatchEvent(new Event('catalogue-changed'))")
    cell(page, painting_id).get_by_role("button").click()
    editor = page.locator("dialog.large")
    expect(editor).to_be_visible()
    return editor


def drop(page, tree):
    """`tree` maps names to a file's bytes, or to a folder's own tree."""

    def encoded(node):
        if isinstance(node, bytes):
            return base64.b64encode(node).decode()
        return {name: encoded(each) for name, each in node.items()}

    page.locator(".view").evaluate(DROP, encoded(tree))


@contextmanager
def slow(page, method, pattern):
    """Holds a request back until the block ends. Gives a function that waits for it to be made."""
    held = []

    def hold(route):
        if route.request.method == method:
            held.append(route)
        else:
            route.continue_()

    page.route(pattern, hold)
    yield lambda: until(page, lambda: held)
    held[0].continue_()
    page.unroute(pattern)
