"""The importer's memory: what a source last said of each work."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from artglance_server.store.journal import Path
from artglance_server.store.records import lookup_form, no_painting
from artglance_server.store.schema import deleted, links, paintings
from artglance_server.store.transaction import Transaction

_DEPTH = 2  # below this a value is replaced whole, so that an undo never leaves half of one
_OF_WORK = select(links.c.name, links.c.memo).where(links.c.work == bindparam("work"))
_FORGET_LINK = delete(links).where(
    links.c.work == bindparam("work"), links.c.name == bindparam("name")
)


@dataclass(frozen=True)
class Link:
    name: str
    """What the source calls the work."""
    work: str
    painting_id: str
    """Its id now. For a deleted work it is the last one, which another may have taken since."""
    deleted: bool
    memo: Any


class LinkWriter(Transaction):
    def remember(self, painting_id: str, memo: Any, name: str | None = None) -> None:
        """Keep the importer's state for a painting, or with None forget it.

        `name` is what the source calls the painting, if not its id.
        """
        if (work := self.work_of(painting_id)) is None:
            raise no_painting(painting_id)
        self.set_memo(work, lookup_form(name or painting_id), memo)

    def recall(self, painting_id: str, name: str | None = None) -> Any:
        memos = read_memos(self.connection, self.work_of(painting_id) or "")
        return memos.get(lookup_form(name or painting_id))

    def set_memo(self, work: str, name: str, memo: Any) -> None:
        link = {"work": work, "name": name}
        old = self.connection.scalars(_FORGET_LINK.returning(links.c.memo), link).all()
        if memo is not None:
            self.connection.execute(insert(links), link | {"memo": memo})
        for path, before, after in differences(old or None, None if memo is None else [memo]):
            self.journal.note(work, ("links", name, *path), before, after)


def read_links(connection: Connection) -> list[Link]:
    return [
        Link(name, work, painting_id, table is deleted, memo)
        for table in (deleted, paintings)
        for name, work, painting_id, memo in connection.execute(
            select(links.c.name, links.c.work, table.c.id, links.c.memo)
            .join(table, table.c.work == links.c.work)
            .order_by(table.c.revision)
        )
    ]


def read_memos(connection: Connection, work: str) -> dict[str, Any]:
    return dict(connection.execute(_OF_WORK, {"work": work}).all())


def differences(old: Any, new: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """Where two memos differ. Values come in a list of one, since a memo may hold None."""
    if old == new:
        return
    if len(path) < _DEPTH and old and new and isinstance(old[0], dict) and isinstance(new[0], dict):
        for name in old[0] | new[0]:
            sides = ([side[name]] if name in side else None for side in (old[0], new[0]))
            yield from differences(next(sides), next(sides), (*path, name))
    else:
        yield path, old, new


def with_value(memo: Any, path: Path, value: list[Any] | None) -> Any:
    """`memo` with one side of a difference put in."""
    if not path:
        return value[0] if value else None
    if not isinstance(memo, dict):
        return memo
    name, rest = path[0], path[1:]
    if not rest and value is None:
        return {key: each for key, each in memo.items() if key != name}
    if rest and name not in memo:
        return memo
    return memo | {name: with_value(memo.get(name), rest, value)}
