"""The options of `artglance-edge`. Typer would bring pydantic, which Android does not have."""

import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise ArgumentTypeError(f"must be from {least} to {most}")
        return value

    return number


def _setting(parser: ArgumentParser, flag: str, variable: str, text: str, **more: Any) -> None:
    """An option that an environment variable can stand in for."""
    default = os.environ.get(variable, "")
    more |= {"required": not default} if more.get("required") else {}
    parser.add_argument(flag, default=default, help=f"{text} [{variable}]", **more)


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "artglance-edge",
        description="Recognize paintings offline, from a bundle that is synced from a server.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    sync, recognize, watch = (
        commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in {
            "sync": "Fetch what has changed on the server. The key comes from ARTGLANCE_KEY.",
            "recognize": "Name the paintings in photos.",
            "watch": "Announce each painting that comes into view.",
        }.items()
    )
    seconds: dict[str, Any] = {"type": _between(float, 0.1, 86400), "metavar": "SECONDS"}
    rooms: dict[str, Any] = {"action": "append", "default": []}

    for each in (sync, recognize, watch):
        file: dict[str, Any] = {"type": Path, "metavar": "FILE", "required": True}
        _setting(each, "--bundle", "ARTGLANCE_BUNDLE", "the bundle", **file)
        each.add_argument("--json", action="store_true", help="print one JSON object a line")
    for each in (sync, watch):
        each.add_argument(
            "--room", **rooms, help="sync only this room; repeatable (default: the bundle's own)"
        )
        _setting(each, "--name", "ARTGLANCE_DEVICE", "what the server lists this device as")
    for each in (recognize, watch):
        _setting(each, "--lang", "ARTGLANCE_LANG", "the visitor's language, such as it or pt-BR")
        each.add_argument("--card", type=Path, help="keep the card in this .png, .jpg or .html")
        each.add_argument(
            "--font", action="append", help="for the card; repeatable [ARTGLANCE_FONT]"
        )

    sync.add_argument("url", help="the server, or a bundle file on a USB stick")
    sync.add_argument("--all-rooms", action="store_true", help="widen the bundle to every room")
    sync.add_argument(
        "--audio",
        action=BooleanOptionalAction,
        help="carry the recordings too (default: as the bundle does)",
    )
    sync.add_argument("--every", **seconds, help="go on syncing, this far apart")
    sync.add_argument("--timeout", **seconds, default=10, help="silence that ends an attempt (10)")
    sync.add_argument(
        "--retries", type=_between(int, 0, 100), default=4, help="further attempts in vain (4)"
    )

    recognize.add_argument("photos", nargs="+", type=Path, metavar="PHOTO")
    recognize.add_argument(
        "--find", choices=["main", "all"], default="main", help="the main painting, or all in view"
    )
    recognize.add_argument("--room", **rooms, help="search only this room; repeatable")

    watch.add_argument("source", help="a camera's number, a video file or a stream's URL")
    watch.add_argument("--tap", action="store_true", help="recognize only on Enter or SIGUSR1")
    watch.add_argument("--sync", metavar="URL", default="", help="sync in the background")
    watch.add_argument("--every", **seconds, default=300, help="the time between syncs (300)")
    return parser


def parse() -> Namespace:
    parser = make_parser()
    options = parser.parse_args()
    options.key = os.environ.get("ARTGLANCE_KEY", "")
    if options.command == "watch" and options.room and not options.sync:
        parser.error("--room chooses what to sync, so it needs --sync")
    if options.command == "sync" and options.room and options.all_rooms:
        parser.error("give --room or --all-rooms, not both")
    if options.command != "sync" and not options.font:
        options.font = list(filter(None, os.environ.get("ARTGLANCE_FONT", "").split(os.pathsep)))
    return options
