"""When each edge device last synced."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select

from artglance_server.errors import DiskFullError, NotFoundError, UnavailableError
from artglance_server.fields import check_name
from artglance_server.store.database import Database
from artglance_server.store.records import lookup_form
from artglance_server.store.schema import devices

log = logging.getLogger(__name__)

OVERDUE_SECONDS = 48 * 3600  # longer than a closing day


@dataclass(frozen=True)
class Device:
    name: str
    last_sync: float
    revision: int
    rooms: list[str]

    @property
    def overdue(self) -> bool:
        return time.time() - self.last_sync > OVERDUE_SECONDS


class Devices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Device]:
        with self._database.reading() as connection:
            rows = connection.execute(select(devices).order_by(devices.c.name))
            return [Device(*row) for row in rows]

    def record(self, name: str, revision: int, rooms: Sequence[str] = ()) -> None:
        """Record a sync. Failing to do so must not fail the sync."""
        row = vars(Device(check_name(name, "device name"), time.time(), revision, list(rooms)))
        upsert = self._database.upsert(devices).values(row)
        try:
            with self._database.writing() as connection:
                connection.execute(upsert.on_conflict_do_update(index_elements=["name"], set_=row))
        except (DiskFullError, UnavailableError) as error:
            log.warning("A device's sync was not recorded: %s", error)

    def forget(self, name: str) -> None:
        with self._database.writing() as connection:
            named = devices.c.name == lookup_form(name)
            if not connection.execute(delete(devices).where(named)).rowcount:
                raise NotFoundError(f"No device is called {name[:200]!r}. List the devices.")
