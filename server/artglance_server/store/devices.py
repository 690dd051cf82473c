"""When each edge device last synced."""

import itertools
import logging
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from artglance_server.errors import DiskFullError, NotFoundError, UnavailableError
from artglance_server.fields import check_name
from artglance_server.store.database import Database
from artglance_server.store.records import lookup_form, read_head
from artglance_server.store.schema import devices

log = logging.getLogger(__name__)

OVERDUE_SECONDS = 48 * 3600  # longer than a closing day


@dataclass(frozen=True)
class Device:
    name: str
    last_sync: float
    revision: int
    rooms: list[str]
    serial: str = ""
    """Its own random token. Devices of release 0.1.0 have none."""
    contents: str = ""
    """A digest of what it holds."""

    @property
    def overdue(self) -> bool:
        return time.time() - self.last_sync > OVERDUE_SECONDS


def _listed_name(connection: Connection, name: str, serial: str) -> str:
    """`name`, or `name (2)` and so on where other devices go by it too."""
    serials = dict(connection.execute(select(devices.c.name, devices.c.serial)).all())
    numbered = re.compile(re.escape(name) + r"( \(\d+\))?")
    own = (each for each in serials if serials[each] == serial and numbered.fullmatch(each))
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    free = (each for each in names if not serials.get(each))
    return str(next(itertools.chain(own if serial else (), free)))


class Devices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Device]:
        with self._database.reading() as connection:
            rows = connection.execute(select(devices).order_by(devices.c.name))
            return [Device(*row) for row in rows]

    def record(
        self,
        name: str,
        revision: int,
        rooms: Sequence[str] = (),
        serial: str = "",
        contents: str = "",
    ) -> None:
        """Record a sync. Failing to do so must not fail the sync."""
        name, serial = check_name(name, "device name"), lookup_form(serial)
        try:
            with self._database.writing() as connection:
                read_head(connection, lock=True)  # two may want the same name at once
                name = _listed_name(connection, name, serial)
                earlier = (devices.c.name == name) | (devices.c.serial == (serial or None))
                connection.execute(delete(devices).where(earlier))
                device = Device(name, time.time(), revision, list(rooms), serial, contents)
                connection.execute(insert(devices), vars(device))
        except (DiskFullError, UnavailableError) as error:
            log.warning("A device's sync was not recorded: %s", error)

    def forget(self, name: str) -> None:
        with self._database.writing() as connection:
            named = devices.c.name == lookup_form(name)
            if not connection.execute(delete(devices).where(named)).rowcount:
                raise NotFoundError(f"No device is called {name[:200]!r}. List the devices.")
