"""The `artglance-edge` command. Each command imports what it needs, so that it starts quickly."""

import json
import logging
import os
import signal
import sys
import threading
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artglance.errors import ArtglanceError, ImageError
from artglance.painting import Painting
from artglance.rooms import normal_rooms
from artglance.text import printable
from artglance_edge.cli import arguments
from artglance_edge.errors import SyncError

if TYPE_CHECKING:
    from artglance_edge.card import CardFile
    from artglance_edge.glasses import Glasses
    from artglance_edge.sync_client import Report

log = logging.getLogger("artglance_edge")


def sync(options: Namespace) -> None:
    from artglance_edge import sync_client
    from artglance_edge.bundle_watcher import repeat
    from artglance_edge.download import RetryPolicy

    def once() -> None:
        report = sync_client.sync(
            options.url,
            options.bundle,
            key=options.key,
            rooms=options.room,
            all_rooms=options.all_rooms,
            audio=options.audio,
            name=options.name,
            retry=RetryPolicy(options.timeout, options.retries),
        )
        _print_report(report, options.json)

    if "://" not in options.url and Path(options.url).is_file():
        if options.room or options.all_rooms or options.every or options.audio is not None:
            raise SyncError("--room, --all-rooms, --audio and --every need a server, not a file.")
        _print_report(sync_client.install(Path(options.url), options.bundle), options.json)
    elif options.every:
        sync_client.check_address(options.url, options.key)
        repeat(once, options.every, threading.Event())
    else:
        once()


def recognize(options: Namespace) -> None:
    from artglance.formats.bundle import Bundle
    from artglance.index import hamming
    from artglance.process import tune_process

    tune_process()
    threading.Thread(target=hamming.backend).start()  # loads faiss while the checksum is taken
    bundle, card = Bundle.open(options.bundle), _card_file(options)
    bundle.collection.prepare()
    languages, failed = [options.lang.replace("_", "-")], False
    # A room that has been emptied is a mistake only if it leaves nothing to search.
    rooms = [room for room in normal_rooms(options.room) if room in bundle.collection.rooms]
    for photo in options.photos:
        try:
            result = bundle.recognize(photo, options.find, rooms or options.room)
        except ImageError as error:
            failed = True
            log.error("%s: %s", photo, error)
            if options.json:
                cause = {"code": error.code, "message": str(error)}
                _print_json({"photo": str(photo), "error": cause})
            continue
        if card and result.matches:
            painting = result.matches[0].painting
            language = painting.language_for(languages)
            card.show(painting.in_language(languages), bundle.thumbnail(painting), language)
        elif card:
            card.show()
        reply = result.to_dict(lambda painting: painting.describe(languages))
        _print_reply(str(photo), {"photo": str(photo), **reply}, options.json)
    os._exit(failed)  # all is flushed, and taking the index apart would add a tenth to the run


def watch(options: Namespace) -> None:
    from artglance.process import tune_process
    from artglance_edge.capture import read_frames
    from artglance_edge.glasses import Glasses

    tune_process()
    card = _card_file(options)
    glasses = Glasses(
        options.bundle,
        language=options.lang,
        tap_only=options.tap,
        server=options.sync,
        key=options.key,
        rooms=options.room,
        name=options.name,
        sync_seconds=options.every,
    )
    unanswered = Painting("?") if options.tap else None  # a tap must show something
    with glasses, closing(read_frames(options.source, paced=options.tap)) as frames:
        _listen_for_taps(glasses, keyboard=options.tap)
        if card:
            card.show()
        glasses.wait_for_bundle()
        for frame, at in frames:
            if event := glasses.see(frame, at):
                if card and event.detail:
                    part = Painting("", event.detail["title"], description=event.detail["text"])
                    card.show(part, event.thumbnail, event.detail["language"])
                elif card:
                    card.show(event.painting or unanswered, event.thumbnail, event.language)
                _print_reply(f"frame {event.frame}", event.to_dict(), options.json)


def _listen_for_taps(glasses: "Glasses", *, keyboard: bool) -> None:
    def read() -> None:
        while os.read(0, 1024):  # not sys.stdin, whose lock would hold up the exit
            glasses.tap()

    signal.signal(signal.SIGUSR1, lambda *_: glasses.tap())
    if keyboard and sys.stdin:
        threading.Thread(target=read, daemon=True).start()


def _card_file(options: Namespace) -> "CardFile | None":
    if not options.card:
        return None
    from artglance_edge.card import CardFile

    return CardFile(options.card, options.font)


def _print_reply(label: str, fields: dict[str, Any], as_json: bool) -> None:
    if as_json:
        _print_json(fields)
    else:
        _say(f"{label}: {_summary(fields)}")


def _summary(fields: dict[str, Any]) -> str:
    def name(painting: dict[str, Any]) -> str:
        return ", ".join(filter(None, (painting["id"], painting["title"], painting["artist"])))

    if fields["matches"]:
        return "; ".join(name(match["painting"]) for match in fields["matches"])
    hint = f" ({fields['hint'].replace('_', ' ')})" if fields["hint"] else ""
    suggested = "; ".join(name(each["painting"]) for each in fields["suggestions"])
    return f"no match{hint}" + (f". Perhaps {suggested}" if suggested else "")


def _print_report(report: "Report", as_json: bool) -> None:
    if as_json:
        _print_json(vars(report))
        return
    did = {"unchanged": "Up to date", "updated": "Updated", "replaced": "Fetched"}[report.outcome]
    where = f"room {', '.join(report.rooms)}" if report.rooms else "all rooms"
    _say(
        f"{did}: {report.paintings:,} painting{'s' * (report.paintings != 1)}, "
        f"{where}, revision {report.revision} "
        f"({report.received:,} bytes received)."
    )


def _print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)


def _say(text: str) -> None:
    print(printable(text), flush=True)


class _PlainFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(record.message)


def main() -> None:
    # One thread is quickest on images this small, and easiest on a battery.
    for setting in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(setting, "1")
    os.environ.setdefault("OPENCV_FFMPEG_THREADS", "1")  # each would hold frames, and delay them
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainFormatter())
    log.addHandler(handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    options = arguments.parse()
    try:
        {"sync": sync, "recognize": recognize, "watch": watch}[options.command](options)
    except ArtglanceError as error:
        log.error("%s", error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)  # an ordinary exit would flush into the pipe and complain
