"""What a device may hold, and what differs from what it was given.

A bundle holds the paintings that are on view on some day of a short window. No delta may name any
other, even to remove it, so the history is used to work out exactly which ones a device has.
"""

import datetime
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from artglance_server.store.changes import Changes, read_entries
from artglance_server.store.database import in_chunks
from artglance_server.store.journal import ID, read_edits
from artglance_server.store.records import Head, cursor_of, read_head
from artglance_server.store.schema import deleted, paintings, revisions, steps, withdrawals

DAYS_AHEAD = 2  # so that a device that missed a sync or two still knows a new show

_CURSOR = re.compile(r"([0-9]{1,15})-[0-9a-f]+_([0-9-]{10})_([0-9-]{10})")
_PLACING = ("hidden", "room", "show_from", "show_until")


@dataclass(frozen=True)
class Window:
    """The first and last day that a bundle serves, as YYYY-MM-DD."""

    first: str
    last: str

    @classmethod
    def from_today(cls, through: datetime.date | None = None) -> "Window":
        today = datetime.date.today()
        return cls(str(today), str(through or today + datetime.timedelta(DAYS_AHEAD)))

    def meets(self, show_from: object, show_until: object) -> bool:
        return (
            str(show_from or self.last) <= self.last and str(show_until or self.first) >= self.first
        )

    def cursor(self, head: Head) -> str:
        return self._signed(head.revision, head.cursor)

    def _signed(self, revision: int, cursor: str) -> str:
        """A device never sees the catalogue's own cursor, so it cannot claim other days."""
        days = f"{self.first}_{self.last}"
        return f"{revision}-{hashlib.sha256(f'{cursor} {days}'.encode()).hexdigest()[:24]}_{days}"


def read_delta(
    connection: Connection, cursor: str, rooms: Sequence[str], window: Window
) -> Changes | None:
    """What takes a bundle from `cursor` to `window` now. None if only a whole one will do."""
    head = read_head(connection)
    if not (origin := _origin(connection, cursor, head)):
        return None
    since, earlier = origin

    def ids_in(days: Window, states: Mapping[str, Mapping[str, Any]]) -> set[str]:
        return {
            state["id"]
            for state in states.values()
            if state["id"] is not None
            and not state["hidden"]
            and (not rooms or state["room"] in rooms)
            and days.meets(state["show_from"], state["show_until"])
        }

    now = _states(connection, since, dated_too=earlier != window)
    changed = {work: state for work, state in now.items() if state["revision"] > since}
    held = ids_in(earlier, now | _rewound(connection, changed, since))
    wanted = ids_in(window, now)
    if head.purged > since:  # that erased history, which may have told of more
        withdrawn = select(withdrawals.c.id).where(withdrawals.c.revision > since)
        touched = {*connection.scalars(withdrawn), *(state["id"] for state in changed.values())}
        if touched - held - wanted - {None}:
            return None

    entries, removed = [], held - wanted
    edited, arrived = ids_in(window, changed) & held, wanted - held
    for ids, has_features_of in ((edited, since), (arrived, -1)):
        for chunk in in_chunks(sorted(ids)):
            found, unready = read_entries(
                connection, head, has_features_of, paintings.c.id.in_(chunk)
            )
            entries += found
            removed |= held.intersection(unready)
    return Changes(head, False, entries, sorted(removed))


def _origin(connection: Connection, cursor: str, head: Head) -> tuple[int, Window] | None:
    """The revision and window that `cursor` names, if this catalogue gave it out."""
    if not (match := _CURSOR.fullmatch(cursor)):
        return None
    revision, window = int(match[1]), Window(match[2], match[3])
    token = connection.scalar(select(revisions.c.token).where(revisions.c.revision == revision))
    if token and window._signed(revision, cursor_of(revision, token, head.kind)) == cursor:
        return revision, window
    return None


def _states(connection: Connection, since: int, *, dated_too: bool) -> dict[str, dict[str, Any]]:
    """By work, what decides whether a device gets it. A deleted work has no id."""
    column = paintings.c
    chosen = column.revision > since
    if dated_too:
        chosen |= column.show_from.is_not(None) | column.show_until.is_not(None)
    query = select(*column["work", "id", "revision"], *column[_PLACING]).where(chosen)
    states = {row.work: row._asdict() for row in connection.execute(query)}
    for row in connection.execute(select(deleted).where(deleted.c.revision > since)):
        fields = {name: row.content["fields"].get(name) for name in _PLACING}
        states[row.work] = {"id": None, "revision": row.revision, **fields}
    return states


def _rewound(
    connection: Connection, states: Mapping[str, dict[str, Any]], revision: int
) -> dict[str, dict[str, Any]]:
    """Those of `states` that were otherwise at `revision`, as they were then."""
    names = {ID: "id"} | {("fields", name): name for name in _PLACING}
    earlier = {}
    for works in in_chunks(list(states)):
        later = read_edits(connection, steps.c.work.in_(works), steps.c.revision > revision)
        for work, edits in later.items():
            before = {names[path]: edit.before for path, edit in edits.items() if path in names}
            earlier[work] = states[work] | before
    return earlier
