"""The quickest way to ask whether anything has changed, for every request."""

import threading
from typing import Any

from artglance_server.errors import UnavailableError
from artglance_server.store.database import Database, translate_errors


class ChangeToken:
    """One query on a connection of its own, straight through the driver."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._driver_error = database.engine.dialect.loaded_dbapi.Error
        self._lock = threading.Lock()
        self._connection: Any = None
        self.token = self.keys_token = ""

    def read(self) -> None:
        """Bring `token` and `keys_token` up to date."""
        with self._lock:
            for attempt in ("on the old connection", "on a new one"):
                try:
                    query = self._connected().execute("SELECT token, keys_token FROM state")
                    [(self.token, self.keys_token)] = query.fetchall()
                    return
                except self._driver_error as error:
                    self.close()
                    failure = f"The database did not answer {attempt}: {error}"
        raise UnavailableError(failure)

    def _connected(self) -> Any:
        if self._connection is None:
            with translate_errors():
                pooled = self._database.engine.raw_connection()
            self._connection = pooled.driver_connection
            pooled.detach()
            if not self._database.is_sqlite:
                self._connection.autocommit = True
        return self._connection

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
