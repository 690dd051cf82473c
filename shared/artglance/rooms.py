"""The names of rooms."""

from collections.abc import Collection, Iterable

from artglance.errors import UnknownRoomError
from artglance.text import normal_name


def normal_rooms(rooms: Iterable[str]) -> tuple[str, ...]:
    """Rooms as they are stored, in order and each once, however they were typed."""
    names = [rooms] if isinstance(rooms, str) else rooms
    return tuple(sorted(set(map(normal_name, names)) - {""}))


def check_rooms(rooms: Iterable[str], known: Collection[str]) -> None:
    if missing := sorted(room for room in rooms if room not in known):
        names = ", ".join(sorted(known)[:20]) or "none"
        raise UnknownRoomError(f"No painting hangs in room {missing[0][:200]!r}. Rooms: {names}.")
