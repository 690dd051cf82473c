"""Just enough WebDriver for Debian's Firefox and WebKit, which Playwright cannot drive.

Debian has no geckodriver, so Firefox is sent the same commands over its own protocol, Marionette.
"""

import itertools
import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx

from tests.serving import eventually, free_port

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # the standard's name for an element's id
# Each command's name in Marionette, and its path in WebDriver.
PATHS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "ElementClick": "element/{id}/click",
    "ElementSendKeys": "element/{id}/value",
}
FIND = """const [selector, text] = arguments;
    return [...document.querySelectorAll(selector)].find((element) =>
        element.getClientRects().length && element.textContent.includes(text)) ?? null;"""


class Browser:
    def __init__(self, send):
        self.send = send

    def open(self, url):
        self.send("Navigate", url=url)

    def run(self, script, *args):
        return self.send("ExecuteScript", script=script, args=args)

    def wait_for(self, selector, text=""):
        """The id of a displayed element, once there is one."""
        return eventually(lambda: self.run(FIND, selector, text), 30)[ELEMENT]

    def click(self, selector, text=""):
        self.send("ElementClick", id=self.wait_for(selector, text))

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self.wait_for(selector), text=text)


@contextmanager
def _running(command, home, port):
    """Runs a program until the block ends, which begins when it listens on `port`."""

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), "LANG": "C.UTF-8"}
    with (home / "log").open("wb") as log:
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        eventually(is_listening)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextmanager
def firefox(home):
    port = free_port()
    preferences = {
        "marionette.port": port,
        "media.navigator.streams.fake": True,
        "media.navigator.permission.disabled": True,
        "network.dns.disabled": True,  # no connections of its own
    }
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in preferences.items()]
    (home / "user.js").write_text("\n".join(lines))
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", home]
    with (
        _running(command, home, port),
        socket.create_connection(("127.0.0.1", port), timeout=60) as connection,
        connection.makefile("rb") as replies,
    ):

        def receive():
            length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
            return json.loads(replies.read(int(length)))

        def send(name, **parameters):
            message = json.dumps([0, next(numbers), f"WebDriver:{name}", parameters]).encode()
            connection.sendall(b"%d:%s" % (len(message), message))
            _, _, error, result = receive()
            assert not error, error
            return result.get("value")

        numbers = itertools.count()
        receive()  # its greeting
        send("NewSession")
        yield Browser(send)


@contextmanager
def webkit(home):
    port = free_port()
    screen = "--server-args=-screen 0 1280x1024x24"
    command = ["xvfb-run", "--auto-servernum", screen, "WebKitWebDriver", f"--port={port}"]
    with (
        _running(command, home, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):

        def post(path, body):
            reply = client.post(path, json=body)
            assert reply.is_success, reply.text
            return reply.json()["value"]

        def send(name, **parameters):
            return post(f"/session/{session}/{PATHS[name].format(**parameters)}", parameters)

        session = post("/session", {"capabilities": {}})["sessionId"]
        yield Browser(send)
