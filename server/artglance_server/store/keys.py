"""Access keys. Only their digests are stored."""

import hashlib
import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from artglance_server.errors import NotFoundError
from artglance_server.fields import check_name
from artglance_server.store.database import Database
from artglance_server.store.records import lookup_form, read_head
from artglance_server.store.schema import keys, new_token, state

Role = Literal["admin", "edge", "kiosk"]

REVOCATIONS = "revoked-keys"  # beside the database, so that it outlasts damage to that


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    role: Role
    digest: str
    created_at: float


def digest_of(secret: bytes) -> str:
    # A key is 192 random bits, so a slow hash would add nothing but latency.
    return hashlib.sha256(secret).hexdigest()


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._revocations = database.folder and database.folder / REVOCATIONS

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [
                Key(*row) for row in connection.execute(select(keys).order_by(keys.c.created_at))
            ]

    def create(self, name: str, role: Role) -> tuple[Key, str]:
        """The key and its secret, which cannot be had again."""
        name = check_name(name)
        with self._database.writing() as connection:
            return self._insert(connection, name, role)

    def create_first_admin(self) -> str | None:
        """The secret of a new admin key, unless there is one already."""
        with self._database.writing() as connection:
            read_head(connection, lock=True)  # replicas may start together
            if connection.scalar(select(keys.c.id).where(keys.c.role == "admin")):
                return None
            return self._insert(connection, "first start", "admin")[1]

    def revoke(self, key_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(update(state), {"keys_token": new_token()})
            named = keys.c.id == lookup_form(key_id)
            if not connection.execute(delete(keys).where(named)).rowcount:
                raise NotFoundError(f"There is no key with the id {key_id[:40]!r}. List the keys.")
            self._note_revocation(key_id)

    def revoked_here(self) -> list[str]:
        """The ids of the keys that were ever revoked by way of this data folder."""
        file = self._revocations
        return file.read_text(errors="replace").split() if file and file.exists() else []

    def _note_revocation(self, key_id: str) -> None:
        if self._revocations:
            with suppress(OSError), self._revocations.open("a") as file:  # never stop a revocation
                print(lookup_form(key_id), file=file, flush=True)
                os.fsync(file.fileno())

    def _insert(self, connection: Connection, name: str, role: Role) -> tuple[Key, str]:
        secret = f"ag_{secrets.token_hex(24)}"
        key = Key(secrets.token_hex(5), name, role, digest_of(secret.encode()), time.time())
        # A new token tells every worker to read the keys again.
        connection.execute(update(state), {"keys_token": new_token()})
        connection.execute(insert(keys), vars(key))
        return key, secret
