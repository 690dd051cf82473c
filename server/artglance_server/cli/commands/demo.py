"""`artglance demo`."""

import os
import socket
import threading
import time
from pathlib import Path
from typing import Annotated

import typer

from artglance.text import printable
from artglance_server.cli.commands.serve import launch
from artglance_server.cli.opening import open_store
from artglance_server.cli.output import complain, fail

HOST, USUAL_PORT = "127.0.0.1", 8000
MARK = ".artglance-demo"


def demo(
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The demo's own folder, kept for the next run.")
    ] = Path("demo"),
    port: Annotated[int | None, typer.Option(help="Default: 8000, or any that is free.")] = None,
) -> None:
    """Paint a small collection, serve it, and recognize a photo of it."""
    from artglance_server.demo import hang, kept_key

    # Generated paintings must never land in a museum's real catalogue.
    os.environ.pop("ARTGLANCE_DATABASE_URL", None)
    if not (data / MARK).exists() and data.exists() and (data.is_file() or any(data.iterdir())):
        fail(
            f"{data} holds something other than the demo. Give an empty or new folder with --data."
        )
    data.mkdir(parents=True, exist_ok=True)
    (data / MARK).touch()

    with open_store(data, create=True) as store:
        photos = hang(store, data / "photos")
        admin_key, kiosk_key = kept_key(store, data, "admin"), kept_key(store, data, "kiosk")
    port = _free_port() if port is None else port
    url = f"http://{HOST}:{port}"
    threading.Thread(target=_show, args=(url, photos[0], admin_key, kiosk_key), daemon=True).start()
    options = {"data": data, "host": HOST, "port": port, "language": "en", "log_level": "warning"}
    launch(options)


def _free_port() -> int:
    try:
        listener = socket.create_server((HOST, USUAL_PORT))
    except OSError:
        listener = socket.create_server((HOST, 0))
    with listener:
        return int(listener.getsockname()[1])


def _show(url: str, photo: Path, admin_key: str, kiosk_key: str) -> None:
    """Once the server answers, send it a photo as a kiosk would, and say where the pages are."""
    import httpx

    headers = {"Authorization": f"Bearer {kiosk_key}"}
    with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
        while True:
            time.sleep(0.1)
            try:
                reply = client.post("/recognize", content=photo.read_bytes()).json()
                break
            except httpx.ConnectError:
                continue
    if reply.get("matches"):
        match = reply["matches"][0]
        name = printable("{title}, by {artist} ({id})".format(**match["painting"]))
        took = sum(reply["timings_ms"].values())
        print(f"Recognized {photo} in {took:.0f} ms:\n  {name}, confidence {match['confidence']}")
    else:
        complain(f"{photo} was not recognized. If you changed the demo, delete its folder.")
    print(
        f"\nKiosk:  {url}/#key={kiosk_key}"
        f"\nAdmin:  {url}/admin#key={admin_key}"
        f"\n\nOn either page, choose a photo from {photo.parent}. Press Ctrl-C to stop.",
        flush=True,
    )
