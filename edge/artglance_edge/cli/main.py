"""The `artglance-edge` command. Each command imports what it needs, so that it starts quickly."""

import logging
import os
import signal
import sys
import threading
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from artglance.errors import ArtglanceError, ImageError
from artglance.painting import Painting
from artglance_edge.cli import arguments
from artglance_edge.cli.output import PlainFormatter, print_json, print_reply, print_report
from artglance_edge.errors import SyncError

if TYPE_CHECKING:
    from artglance_edge.card import CardFile
    from artglance_edge.glasses import Glasses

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
            name=options.name,
            retry=RetryPolicy(options.timeout, options.retries),
        )
        print_report(report, options.json)

    if "://" not in options.url and Path(options.url).is_file():
        if options.room or options.every:
            raise SyncError("--room and --every need a server, not a file.")
        print_report(sync_client.install(Path(options.url), options.bundle), options.json)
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
    for photo in options.photos:
        try:
            result = bundle.recognize(photo, options.find, options.room)
        except ImageError as error:
            failed = True
            log.error("%s: %s", photo, error)
            if options.json:
                cause = {"code": error.code, "message": str(error)}
                print_json({"photo": str(photo), "error": cause})
            continue
        if card and result.matches:
            painting = result.matches[0].painting
            language = painting.language_for(languages)
            card.show(painting.in_language(languages), bundle.thumbnail(painting), language)
        elif card:
            card.show()
        reply = result.to_dict(lambda painting: painting.describe(languages))
        print_reply(str(photo), {"photo": str(photo), **reply}, options.json)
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
                if card:
                    card.show(event.painting or unanswered, event.thumbnail, event.language)
                print_reply(f"frame {event.frame}", event.to_dict(), options.json)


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


def main() -> None:
    # One thread is quickest on images this small, and easiest on a battery.
    for setting in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(setting, "1")
    os.environ.setdefault("OPENCV_FFMPEG_THREADS", "1")  # each would hold frames, and delay them
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    handler = logging.StreamHandler()
    handler.setFormatter(PlainFormatter())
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
