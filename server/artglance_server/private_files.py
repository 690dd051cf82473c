"""Keeping files from the machine's other users. Sharing them with a group alone is respected."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_ALL_BUT_OWNER = stat.S_IRWXG | stat.S_IRWXO


def restrict(*paths: Path) -> None:
    """Make those that are open to everyone their owner's alone, if they exist and are ours."""
    for path in paths:
        with suppress(OSError):
            if (mode := path.stat().st_mode) & stat.S_IRWXO:
                path.chmod(mode & ~_ALL_BUT_OWNER)


def restrict_new_files() -> None:
    """The same for all that this process and its children create."""
    mask = os.umask(_ALL_BUT_OWNER)
    if mask & stat.S_IRWXO == stat.S_IRWXO:
        os.umask(mask)
