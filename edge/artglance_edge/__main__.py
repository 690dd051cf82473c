"""The `artglance-edge` command. Each command imports what it needs, so that it starts quickly."""

import logging
import os
import signal
import sys
import threading
from contextlib import closing
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from artglance.errors import ArtglanceError, ImageError
from artglance.painting import Painting
from artglance_edge.output import PlainFormatter, print_json, print_reply, print_report

if TYPE_CHECKING:
    from artglance_edge.card import CardFile
    from artglance_edge.glasses import Glasses

app = typer.Typer(
    help="Recognize paintings offline, from a bundle that is synced from an Artglance server.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
log = logging.getLogger("artglance_edge")

_DAY = 86400


class Find(str, Enum):
    main = "main"
    all = "all"


BundlePath = Annotated[
    Path, typer.Option("--bundle", envvar="ARTGLANCE_BUNDLE", help="The bundle file.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
SyncRooms = Annotated[
    list[str] | None,
    typer.Option("--room", help="Sync only this room; repeat for more. The default is all."),
]
Name = Annotated[
    str,
    typer.Option(
        envvar="ARTGLANCE_DEVICE", help="What the server lists this device as, if not as its key."
    ),
]
Language = Annotated[
    str, typer.Option(envvar="ARTGLANCE_LANG", help="The visitor's language, such as it or pt-BR.")
]
Card = Annotated[Path | None, typer.Option(help="Keep the card in this .png, .jpg or .html file.")]
FontPaths = Annotated[
    list[Path] | None,
    typer.Option(envvar="ARTGLANCE_FONT", help="A font for the card; repeat for other scripts."),
]


@app.command()
def sync(
    url: Annotated[str, typer.Argument(help="The server, or a bundle file on a USB stick.")],
    bundle: BundlePath,
    room: SyncRooms = None,
    name: Name = "",
    every: Annotated[
        float | None,
        typer.Option(min=0.1, max=_DAY, help="Go on syncing, this many seconds apart."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Seconds of silence that end an attempt.")
    ] = 10,
    retries: Annotated[
        int, typer.Option(min=0, max=100, help="Further attempts in a row that gain nothing.")
    ] = 4,
    as_json: AsJson = False,
) -> None:
    """Fetch what has changed on the server. The key comes from ARTGLANCE_KEY."""
    from artglance_edge import syncing
    from artglance_edge.download import Patience
    from artglance_edge.keeper import repeat

    def once() -> None:
        patience = Patience(timeout, retries)
        report = syncing.sync(
            url, bundle, key=_key(), rooms=room or (), name=name, patience=patience
        )
        print_report(report, as_json)

    if "://" not in url and Path(url).is_file():
        if room or every:
            raise typer.BadParameter("--room and --every need a server, not a file.")
        print_report(syncing.install(Path(url), bundle), as_json)
    elif every:
        syncing.check_address(url, _key())
        repeat(once, every, threading.Event())
    else:
        once()


@app.command()
def recognize(
    photos: Annotated[list[Path], typer.Argument(help="Image files.")],
    bundle: BundlePath,
    find: Annotated[Find, typer.Option(help="The main painting, or all in view.")] = Find.main,
    room: Annotated[
        list[str] | None, typer.Option(help="Search only this room; repeat for more.")
    ] = None,
    lang: Language = "",
    card: Card = None,
    font: FontPaths = None,
    as_json: AsJson = False,
) -> None:
    """Name the paintings in photos."""
    from artglance.bundle import Bundle, normal_rooms
    from artglance.recognizer import Recognizer
    from artglance_edge.replies import reply

    opened, languages, failed = Bundle.open(bundle).prepare(), [lang.replace("_", "-")], False
    recognizer, card_file = Recognizer(opened.collection), _card_file(card, font)
    for photo in photos:
        try:
            result = recognizer.recognize(photo, find.value, normal_rooms(room or ()))
        except ImageError as error:
            failed = True
            log.error("%s: %s", photo, error)
            if as_json:
                print_json(
                    {"photo": str(photo), "error": {"code": error.code, "message": str(error)}}
                )
            continue
        if card_file and result.matches:
            painting = result.matches[0].painting
            language = painting.language_for(languages)
            card_file.show(painting.in_language(languages), opened.thumbnail(painting), language)
        elif card_file:
            card_file.show()
        print_reply(str(photo), {"photo": str(photo), **reply(result, languages)}, as_json)
    if failed:
        raise typer.Exit(1)


@app.command()
def watch(
    source: Annotated[str, typer.Argument(help="A camera's number, a video file or a URL.")],
    bundle: BundlePath,
    tap: Annotated[
        bool, typer.Option("--tap", help="Recognize only on Enter or the signal USR1.")
    ] = False,
    lang: Language = "",
    card: Card = None,
    font: FontPaths = None,
    server: Annotated[
        str, typer.Option("--sync", metavar="URL", help="Sync from this server in the background.")
    ] = "",
    every: Annotated[float, typer.Option(min=0.1, max=_DAY, help="Seconds between syncs.")] = 300,
    room: SyncRooms = None,
    name: Name = "",
    as_json: AsJson = False,
) -> None:
    """Announce each painting that comes into view."""
    from artglance_edge.glasses import Glasses
    from artglance_edge.sources import read_frames

    if room and not server:
        raise typer.BadParameter("--room chooses what to sync, so it needs --sync.")
    card_file = _card_file(card, font)
    glasses = Glasses(
        bundle,
        language=lang,
        tap_only=tap,
        server=server,
        key=_key(),
        rooms=room or (),
        name=name,
        sync_seconds=every,
    )
    with glasses, closing(read_frames(source, paced=tap)) as frames:
        _listen_for_taps(glasses, keyboard=tap)
        if card_file:
            card_file.show()
        glasses.wait_for_bundle()
        for frame, at in frames:
            if event := glasses.see(frame, at):
                if card_file:
                    unanswered = Painting("?") if tap else None  # a tap must show something
                    card_file.show(event.painting or unanswered, event.thumbnail, event.language)
                print_reply(f"frame {event.frame}", event.to_dict(), as_json)


def _listen_for_taps(glasses: "Glasses", *, keyboard: bool) -> None:
    def read() -> None:
        while os.read(0, 1024):  # not sys.stdin, whose lock would hold up the exit
            glasses.tap()

    signal.signal(signal.SIGUSR1, lambda *_: glasses.tap())
    if keyboard and sys.stdin:
        threading.Thread(target=read, daemon=True).start()


def _key() -> str:
    return os.environ.get("ARTGLANCE_KEY", "")


def _card_file(path: Path | None, fonts: list[Path] | None) -> "CardFile | None":
    if not path:
        return None
    from artglance_edge.card import CardFile

    return CardFile(path, fonts or ())


def main() -> None:
    # One thread is quickest on images this small, and easiest on a battery.
    for setting in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(setting, "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    handler = logging.StreamHandler()
    handler.setFormatter(PlainFormatter())
    log.addHandler(handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="artglance-edge")
    except ArtglanceError as error:
        log.error("%s", error)
        sys.exit(1)


if __name__ == "__main__":
    main()
