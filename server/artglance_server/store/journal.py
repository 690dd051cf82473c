"""Recording what a transaction does, as the values that it replaces.

Each value has a path within its work. None stands for one that is not there.

    id                        None before it is added, and after it is deleted
    fields, NAME, ...         down to a single text: fields, translations, fr, title
    card                      the key of the cover
    references, KEY           its position
    links, NAME, ...          the importer's memo, or one of its values inside a list
    merged, WORK              the counts of WORK, on whichever side of a merge holds them
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select

from artglance_server.errors import ConflictError
from artglance_server.store.records import lookup_form
from artglance_server.store.schema import history, steps

Path = tuple[str, ...]
ID, CARD = ("id",), ("card",)
_NEW_CHANGE, _NEW_STEPS = insert(history), insert(steps)


class Edit(NamedTuple):
    before: Any
    after: Any


Edits = dict[Path, Edit]


@dataclass
class Change:
    """One entry in the history. It is stored when a transaction first changes a painting."""

    author: str = "command line"
    """A key's name, or an import's source."""
    action: str = ""
    """If left blank, it is named after what it does."""
    id: int | None = None
    time: float = 0.0
    undoes: int | None = None
    root: int | None = None
    depth: int = 0


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every value that is not itself a mapping."""
    if isinstance(value, Mapping):
        for name, each in value.items():
            yield from leaves(each, (*path, name))
    else:
        yield path, value


def put(tree: dict[str, Any], path: Path, value: Any) -> None:
    """Set a value in nested mappings, or with None take it out."""
    for name in path[:-1]:
        tree = tree.setdefault(name, {})
    if value is None:
        tree.pop(path[-1], None)
    else:
        tree[path[-1]] = value


def extend(edits: Edits, path: Path, before: Any, after: Any) -> None:
    """Add a later edit to earlier ones, keeping only the net effect."""
    if path in edits:
        before = edits.pop(path).before
    if before != after:
        edits[path] = Edit(before, after)


def action_of(edits: list[Edits]) -> str:
    kinds = {path[0] for each in edits for path in each}
    ids = [each[ID] for each in edits if ID in each]
    if "merged" in kinds:
        return "merge"
    if ids:
        return "add" if ids[0].before is None else "delete" if ids[0].after is None else "rename"
    return "edit" if "fields" in kinds else "references"


class Journal:
    """The edits of one transaction."""

    def __init__(self, connection: Connection, change: Change, revision: int) -> None:
        self._connection, self._revision, self.change = connection, revision, change
        self._edits: dict[str, Edits] = {}
        self.change_id, self.time = change.id or revision, change.time or time.time()
        self.author = lookup_form(change.author)
        if change.id:
            standing = history.c.time == change.time, history.c.undone_by.is_(None)
            if not connection.scalar(select(history.c.id).filter_by(id=change.id).where(*standing)):
                raise ConflictError(
                    f"Change {change.id} was undone while it ran, or a backup was restored. "
                    "It has stopped. Run it again if it is still wanted."
                )

    def note(self, work: str, path: Path, before: Any, after: Any) -> None:
        extend(self._edits.setdefault(work, {}), path, before, after)

    def save(self) -> bool:
        """Returns whether there was anything to record. The importer's notes alone are not."""
        changed = {
            work: edits
            for work, edits in self._edits.items()
            if any(path[0] != "links" for path in edits)
        }
        if not changed:
            return False
        change = self.change
        if change.id is None:
            row = {"id": self.change_id, "time": self.time, "author": self.author}
            row["action"] = change.action or action_of(list(changed.values()))
            chain = {"undoes": change.undoes, "root": change.root or self.change_id}
            self._connection.execute(_NEW_CHANGE, row | chain | {"depth": change.depth})
        when = {"revision": self._revision, "change": self.change_id}
        rows = [
            {"work": work, "edits": [(path, *edit) for path, edit in edits.items()], **when}
            for work, edits in changed.items()
        ]
        self._connection.execute(_NEW_STEPS, rows)
        return True


def read_edits(connection: Connection, *where: Any) -> dict[str, Edits]:
    """The net effect of some steps, by work."""
    found: dict[str, Edits] = {}
    query = select(steps.c.work, steps.c.edits).where(*where).order_by(steps.c.revision)
    for work, edits in connection.execute(query):
        for path, before, after in edits:
            extend(found.setdefault(work, {}), tuple(path), before, after)
    return found
