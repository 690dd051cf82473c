"""Starting Chromium with a fake camera and no connections of its own."""

import shutil

PATH = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--use-fake-device-for-media-stream",
    # museum.test leads to the test's own server, but is not trusted as loopback is.
    "--host-resolver-rules=MAP museum.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def launch(playwright, camera_file):
    camera = f"--use-file-for-fake-video-capture={camera_file}"
    return playwright.chromium.launch(executable_path=PATH, args=[*FLAGS, camera])
