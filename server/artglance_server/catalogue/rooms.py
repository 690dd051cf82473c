"""The rooms that a visitor may know of: those with something on view today."""

import datetime
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from artglance.collection import Collection
from artglance.errors import UnknownRoomError
from artglance.rooms import check_rooms

_known: WeakKeyDictionary[Collection, tuple[datetime.date, set[str]]] = WeakKeyDictionary()


def rooms_on_view(collection: Collection) -> set[str]:
    today, known = datetime.date.today(), _known.get(collection)
    if known is None or known[0] != today:
        day, paintings = today.isoformat(), collection.paintings.values()
        rooms = {each.room for each in paintings if each.room and each.on_view(day)}
        known = _known[collection] = today, rooms
    return known[1]


def rooms_to_search(collection: Collection, asked: Sequence[str], *, may_list: bool) -> list[str]:
    """Those of `asked` that have something on view. It is an error only if none has.

    With `may_list`, the error names the rooms that there are.
    """
    if not asked:
        return []
    known = rooms_on_view(collection)
    if found := [room for room in asked if room in known]:
        return found
    if may_list:
        check_rooms(asked, known)
    raise UnknownRoomError(f"No painting hangs in room {asked[0][:200]!r}.")
