"""Erasing deleted works from the database for good."""

from collections.abc import Sequence

from sqlalchemy import Connection, Table, delete, exists, func, select, update

from artglance_server.store import schema
from artglance_server.store.database import in_chunks
from artglance_server.store.schema import (
    deleted,
    former_ids,
    history,
    references,
    revisions,
    steps,
    withdrawals,
)
from artglance_server.store.writer import Writer


def purge(writer: Writer, works: Sequence[str]) -> None:
    """Delete every row of these deleted works, and of those that were merged into them."""
    connection, pending = writer.connection, list(works)
    while pending:
        merged: list[str] = []
        for chunk in in_chunks(pending):
            parts = select(deleted.c.work).where(deleted.c.merged_into.in_(chunk))
            merged += connection.scalars(parts)
            _erase(connection, chunk)
        pending = merged
    connection.execute(delete(history).where(~exists().where(steps.c.change == history.c.id)))
    connection.execute(update(schema.state), {"purged": writer.revision()})


def tables_to_scrub() -> list[Table]:
    """Those whose files may still hold what was purged."""
    apart = (schema.state, schema.leases, schema.keys, schema.vocabularies)
    return [table for table in schema.metadata.sorted_tables if table not in apart]


def _erase(connection: Connection, works: Sequence[str]) -> None:
    _forget_merges(connection, works)
    _forget_ids(connection, works)
    whole = references.alias()
    cut_from_it = references.c.original.in_(select(whole.c.key).where(whole.c.work.in_(works)))
    connection.execute(delete(references).where(cut_from_it, references.c.painting_id.is_(None)))
    for table in reversed(schema.metadata.sorted_tables):
        if "work" in table.c:
            connection.execute(delete(table).where(table.c.work.in_(works)))


def _forget_merges(connection: Connection, works: Sequence[str]) -> None:
    """The other side's history of a merge quotes this side, and could no longer be undone."""
    for step in connection.execute(select(steps).where(steps.c.work.in_(works))).all():
        if merges := [path for path, _, _ in step.edits if path[0] == "merged"]:
            beside = steps.c.change == step.change, steps.c.revision == step.revision
            for other in connection.execute(select(steps).where(*beside)).all():
                if any(path in merges for path, _, _ in other.edits):
                    connection.execute(delete(steps).where(*beside, steps.c.work == other.work))


def _forget_ids(connection: Connection, works: Sequence[str]) -> None:
    """An id may be a title. Followers that have not yet heard of its withdrawal start afresh."""
    ids = select(former_ids.c.id).where(former_ids.c.work.in_(works))
    # Another work may have had the id since. Then the withdrawal is that one's.
    others = select(former_ids.c.id).where(former_ids.c.work.not_in(works))
    own = (
        withdrawals.c.id.in_(ids)
        & withdrawals.c.id.not_in(others)
        & withdrawals.c.id.not_in(select(schema.paintings.c.id))
    )
    if last := connection.scalar(select(func.max(withdrawals.c.revision)).where(own)):
        connection.execute(delete(revisions).where(revisions.c.revision < last))
        connection.execute(delete(withdrawals).where(own))
