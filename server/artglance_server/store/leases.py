"""Leases, so that one process at a time does a piece of background work.

They only save effort. Work done twice, after a lease has run out, is harmless.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete

from artglance_server.store.database import Database
from artglance_server.store.schema import leases, new_token


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._holder = new_token()

    @contextmanager
    def held(self, name: str, seconds: float) -> Iterator[bool]:
        """Try to take the lease for a block. If this process dies, it lapses after `seconds`."""
        if not self._take(name, seconds):
            yield False
            return
        try:
            yield True
        finally:
            ours = (leases.c.name == name) & (leases.c.holder == self._holder)
            with self._database.writing() as connection:
                connection.execute(delete(leases).where(ours))

    def _take(self, name: str, seconds: float) -> bool:
        now = time.time()
        row = {"name": name, "holder": self._holder, "expires": now + seconds}
        free = (leases.c.expires < now) | (leases.c.holder == self._holder)
        claim = self._database.upsert(leases).values(row)
        claim = claim.on_conflict_do_update(index_elements=["name"], set_=row, where=free)
        with self._database.writing() as connection:
            return connection.scalar(claim.returning(leases.c.name)) is not None
