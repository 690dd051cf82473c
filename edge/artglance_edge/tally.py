"""Counting what a device announces, in a file beside its bundle, until a sync sends it."""

import datetime
import json
import re
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from artglance.results import Result

_FIELDS = ("day", "painting_id", "room", "revision")
_BATCH = 500  # rows in one request
_ROOM_LENGTH = 200


def _file(bundle: Path) -> Path:
    bundle = bundle.resolve()
    return bundle.with_name(f".{bundle.name}.counts")


def add(bundle: Path, result: Result, rooms: Sequence[str]) -> None:
    """Count a result's painting, or a tap that found none in a bundle of `rooms`."""
    painting = result.matches[0].painting if result.matches else None
    room = painting.room if painting else ", ".join(rooms)[:_ROOM_LENGTH]
    row = [str(datetime.date.today()), painting and painting.id, room, result.revision]
    with suppress(OSError), _file(bundle).open("a") as file:  # the visitor's card matters more
        file.write(f"\n{json.dumps(row)}")  # so that a line cut short spoils no other


def send(bundle: Path, post: Callable[[dict[str, Any]], bool]) -> None:
    """`post` returns whether it is done with a batch. The server ignores one that it has had."""
    file = _file(bundle)
    named = re.compile(re.escape(file.name) + r"\.[0-9a-f]{16}")
    for waiting in filter(lambda path: named.fullmatch(path.name), file.parent.iterdir()):
        if not _send_file(waiting, post):
            return
    if file.exists():
        _send_file(file.rename(f"{file}.{secrets.token_hex(8)}"), post)


def _send_file(file: Path, post: Callable[[dict[str, Any]], bool]) -> bool:
    rows = []
    for line, count in Counter(file.read_bytes().splitlines()).items():
        with suppress(ValueError, TypeError):
            rows.append({**dict(zip(_FIELDS, json.loads(line), strict=True)), "count": count})
    for start in range(0, len(rows), _BATCH):
        if not post({"batch": f"{file.suffix[1:]}-{start}", "items": rows[start : start + _BATCH]}):
            return False
    file.unlink()
    return True
