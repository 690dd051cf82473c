"""The names of rooms."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable


def normal_rooms(rooms: Iterable[str]) -> tuple[str, ...]:
    """Rooms as a bundle records them, however they were typed."""
    names = [rooms] if isinstance(rooms, str) else rooms
    texts = (name.strip().encode(errors="replace").decode() for name in names)
    return tuple(sorted({unicodedata.normalize("NFC", text) for text in texts} - {""}))
