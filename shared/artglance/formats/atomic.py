"""Replace a file so that a power cut leaves the old one or the new one, and readers live on."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, pieces: Iterable[bytes | memoryview]) -> None:
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            file.writelines(pieces)
        replace_durably(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def replace_durably(staged: Path, path: Path) -> None:
    """Rename a file over another, once it is safely on the disk."""
    _flush(staged, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
    staged.replace(path)
    if os.name == "posix":
        _flush(path.parent, os.O_RDONLY)


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
