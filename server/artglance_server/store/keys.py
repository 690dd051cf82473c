"""Access keys. Only their digests are stored."""

import hashlib
import hmac
import os
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from artglance_server.errors import ConflictError, NotFoundError, UnauthorizedError
from artglance_server.fields import check_name
from artglance_server.store.database import Database
from artglance_server.store.records import lookup_form, read_head
from artglance_server.store.schema import keys, new_token, sign_in_links, state

Role = Literal["admin", "edge", "kiosk"]

REVOCATIONS = "revoked-keys"  # beside the database, so that it outlasts damage to that
LINK_MINUTES = 15


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    role: Role
    digest: str
    created_at: float
    last_used: float | None = None
    room: str | None = None
    language: str | None = None
    """What a tablet with this key is to use. None leaves it to the tablet."""
    paired: bool = False
    """It was made for one tablet, and goes when that is paired again."""


class FirstAdmin(NamedTuple):
    secret: str
    link_token: str


def digest_of(secret: bytes) -> str:
    # A key is 192 random bits, so a slow hash would add nothing but latency.
    return hashlib.sha256(secret).hexdigest()


def _derived_secret(link_token: str, salt: str) -> str:
    """Neither the link, which browsers remember, nor the database gives the key by itself."""
    return f"ag_{hmac.digest(salt.encode(), link_token.encode(), 'sha256')[:24].hex()}"


def _no_key(key_id: str, kind: str = "key") -> NotFoundError:
    return NotFoundError(f"There is no {kind} with the id {key_id[:40]!r}. List the keys.")


def _announce(connection: Connection) -> None:
    """Tell every worker to read the keys again. It also makes changes to keys take turns."""
    connection.execute(update(state), {"keys_token": new_token()})


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._revocations = database.folder and database.folder / REVOCATIONS

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [
                Key(*row) for row in connection.execute(select(keys).order_by(keys.c.created_at))
            ]

    def create(
        self,
        name: str,
        role: Role,
        room: str | None = None,
        language: str | None = None,
        replaces: str | None = None,
    ) -> tuple[Key, str]:
        """The key and its secret, which cannot be had again. A tablet's has a room or language."""
        secret, paired = f"ag_{secrets.token_hex(24)}", (room, language) != (None, None)
        key = _new_key(name, role, secret, room=room, language=language, paired=paired)
        with self._database.writing() as connection:
            _announce(connection)
            connection.execute(insert(keys), vars(key))
            if replaces is not None:
                self._revoke(connection, replaces, keep_an_admin=True)
        return key, secret

    def create_first_admin(self) -> FirstAdmin | None:
        """A new admin key and a link that signs in with it once, unless there is such a key."""
        token, salt = secrets.token_urlsafe(24), secrets.token_hex(24)
        secret = _derived_secret(token, salt)
        link = {"digest": digest_of(token.encode()), "salt": salt}
        with self._database.writing() as connection:
            read_head(connection, lock=True)  # replicas may start together
            if connection.scalar(select(keys.c.id).where(keys.c.role == "admin")):
                return None
            _announce(connection)
            connection.execute(insert(keys), vars(_new_key("first start", "admin", secret)))
            expires = time.time() + 60 * LINK_MINUTES
            connection.execute(insert(sign_in_links), link | {"expires": expires})
        return FirstAdmin(secret, token)

    def redeem(self, link_token: str) -> str:
        """The secret of the key that a sign-in link stands for. The link is used up."""
        link = sign_in_links.c
        live = link.digest == digest_of(link_token.encode()), link.expires > time.time()
        with self._database.reading() as connection:  # a stranger's guess must take no lock
            salt = connection.scalar(select(link.salt).where(*live))
        if salt:
            with self._database.writing() as connection:
                if connection.execute(delete(sign_in_links).where(*live)).rowcount:
                    return _derived_secret(link_token, salt)
        raise UnauthorizedError(
            "That sign-in link has been used, or is too old. Sign in with the admin key instead."
        )

    def set_up_tablet(self, key_id: str, changes: Mapping[str, str | None]) -> None:
        """Change a kiosk key's `name`, `room` or `language`."""
        named = keys.c.id == lookup_form(key_id), keys.c.role == "kiosk"
        with self._database.writing() as connection:
            _announce(connection)
            if not connection.execute(
                update(keys).where(*named), {"role": "kiosk", **changes}
            ).rowcount:
                raise _no_key(key_id, "kiosk key")

    def note_uses(self, times: Mapping[str, float]) -> None:
        with self._database.writing() as connection:
            for key_id, moment in sorted(times.items()):  # in one order, against deadlock
                connection.execute(update(keys).where(keys.c.id == key_id), {"last_used": moment})

    def revoke(self, key_id: str, *, keep_an_admin: bool = False) -> None:
        with self._database.writing() as connection:
            _announce(connection)
            self._revoke(connection, key_id, keep_an_admin=keep_an_admin)

    def revoked_here(self) -> list[str]:
        """The ids of the keys that were ever revoked by way of this data folder."""
        file = self._revocations
        return file.read_text(errors="replace").split() if file and file.exists() else []

    def _revoke(self, connection: Connection, key_id: str, *, keep_an_admin: bool) -> None:
        key_id = lookup_form(key_id)
        admins = connection.scalars(select(keys.c.id).where(keys.c.role == "admin")).all()
        if keep_an_admin and admins == [key_id]:
            raise ConflictError("That is the only admin key. Make another first, then revoke it.")
        if not connection.execute(delete(keys).where(keys.c.id == key_id)).rowcount:
            raise _no_key(key_id)
        if self._revocations:
            with suppress(OSError), self._revocations.open("a") as file:  # never stop a revocation
                print(key_id, file=file, flush=True)
                os.fsync(file.fileno())


def _new_key(name: str, role: Role, secret: str, **tablet: Any) -> Key:
    digest = digest_of(secret.encode())
    return Key(secrets.token_hex(5), check_name(name), role, digest, time.time(), **tablet)
