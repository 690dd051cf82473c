"""What imports keep beside their links: each source's mapping, and what was held back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from artglance_server.errors import NotFoundError
from artglance_server.store.database import Database, in_chunks
from artglance_server.store.records import Head, lookup_form
from artglance_server.store.schema import (
    held_pictures,
    history,
    holds,
    paintings,
    references,
    revisions,
    sources,
    steps,
)

OPEN, DISMISSED, ACCEPTED = "open", "dismissed", "accepted"


@dataclass(frozen=True)
class Hold:
    """Something that an import did not do, and why."""

    id: str
    """The same for as long as the source asks for the same thing."""
    source: str
    name: str
    """What the source calls the painting. Blank if the whole import was stopped."""
    work: str | None
    kind: str
    reason: str
    row: Any
    """All that is needed to do it after all."""
    state: str = OPEN


class Waiting(NamedTuple):
    hold: Hold
    painting_id: str | None
    cover_reference: str | None
    pictures: int


class Imports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def sources(self) -> dict[str, Any]:
        """How each source was last read, by its name."""
        with self._database.reading() as connection:
            return dict(connection.execute(select(sources)).all())

    def holds_of(self, source: str) -> dict[str, Hold]:
        with self._database.reading() as connection:
            rows = connection.execute(select(holds).where(holds.c.source == source))
            return {row.id: Hold(*row) for row in rows}

    def waiting(self, offset: int, limit: int) -> tuple[list[Waiting], int]:
        """Some of the open holds, and how many there are."""
        pictures = select(func.count()).where(held_pictures.c.hold == holds.c.id).scalar_subquery()
        query = (
            select(holds, paintings.c.id, paintings.c.card, pictures)
            .outerjoin(paintings, paintings.c.work == holds.c.work)
            .where(holds.c.state == OPEN)
            .order_by(holds.c.source, holds.c.name, holds.c.id)
        )
        with self._database.reading() as connection:
            rows = connection.execute(query.offset(offset).limit(limit)).all()
            total = connection.scalar(select(func.count()).where(holds.c.state == OPEN)) or 0
            return [Waiting(Hold(*row[:-3]), *row[-3:]) for row in rows], total

    def get(self, hold_id: str) -> Hold:
        query = select(holds).where(holds.c.id == lookup_form(hold_id), holds.c.state == OPEN)
        with self._database.reading() as connection:
            if row := connection.execute(query).first():
                return Hold(*row)
        raise NotFoundError(
            "That is no longer held back. Someone has decided, or the source changed."
        )

    def pictures(self, hold_id: str) -> dict[str, bytes]:
        """Its masters, by where the source has them."""
        query = select(*held_pictures.c["location", "master"]).order_by(held_pictures.c.position)
        with self._database.reading() as connection:
            return dict(connection.execute(query.where(held_pictures.c.hold == hold_id)).all())

    def decide(self, hold_id: str, state: str) -> None:
        """The hold stays, so that the next import knows the decision. Its pictures go."""
        with self._database.writing() as connection:
            connection.execute(update(holds).where(holds.c.id == hold_id), {"state": state})
            connection.execute(delete(held_pictures).where(held_pictures.c.hold == hold_id))

    def owners(self, keys: Sequence[str]) -> dict[str, str]:
        """The works of those references that are stored, whether in use or not."""
        query = select(references.c.key, references.c.work)
        with self._database.reading() as connection:
            return {
                key: work
                for chunk in in_chunks([lookup_form(key) for key in keys])
                for key, work in connection.execute(query.where(references.c.key.in_(chunk)))
            }

    def edited_works(self) -> set[str]:
        """Those that anything but an import has changed."""
        by_hand = select(history.c.id).where(history.c.action != "import")
        with self._database.reading() as connection:
            return set(connection.scalars(select(steps.c.work).where(steps.c.change.in_(by_hand))))

    def last_actions(self, work: str) -> dict[str, str]:
        """For each field that has changed, the action of the last such change still in force."""
        query = (
            select(history.c.action, steps.c.edits)
            .join(history, history.c.id == steps.c.change)
            .where(steps.c.work == work, history.c.depth == 0, history.c.undone_by.is_(None))
            .order_by(steps.c.revision)
        )
        with self._database.reading() as connection:
            return {
                path[1]: action
                for action, edits in connection.execute(query)
                for path, _, _ in edits
                if path[0] == "fields"
            }


def has_been(connection: Connection, head: Head) -> bool:
    """Whether the catalogue has passed through `head`. After a restore it may not have."""
    token = select(revisions.c.token).where(revisions.c.revision == head.revision)
    found = connection.scalar(token)
    # A purge forgets early revisions.
    first = connection.scalar(select(func.min(revisions.c.revision))) or 0
    return bool(found == head.token or head.revision < first)


def put_source(connection: Connection, name: str, reading: Any) -> None:
    connection.execute(delete(sources).where(sources.c.name == name))
    connection.execute(insert(sources), {"name": name, "reading": reading})


def put_hold(connection: Connection, hold: Hold, masters: Mapping[str, bytes]) -> None:
    """A hold that is there already keeps its pictures, and any decision on it."""
    same = update(holds).where(holds.c.id == hold.id)
    if connection.execute(same, {"reason": hold.reason, "row": hold.row}).rowcount:
        return
    connection.execute(insert(holds), vars(hold))
    for position, (location, master) in enumerate(masters.items()):
        row = {"hold": hold.id, "position": position, "location": location, "master": master}
        connection.execute(insert(held_pictures), row)


def drop_holds(connection: Connection, ids: Collection[str]) -> None:
    for chunk in in_chunks(list(ids)):
        connection.execute(delete(holds).where(holds.c.id.in_(chunk)))
