"""Who is calling: keys, their roles, and the rate limit for visitors who have no key."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, partial

from artglance_server.errors import ForbiddenError, RateLimitedError, UnauthorizedError
from artglance_server.settings import Settings
from artglance_server.store.keys import Key, digest_of


class Access(IntEnum):
    """Each level may do all that the ones before it may."""

    OPEN = 0  # anyone: static pages, health, and pictures that carry a signature
    VISITOR = 1  # anyone under --public, and otherwise any key
    BROWSER = 2  # anyone under --public-browse, and otherwise any key
    KIOSK = 3
    EDGE = 4
    ADMIN = 5


@dataclass(frozen=True)
class Caller:
    role: Access
    name: str = ""
    key_id: str = ""
    key: Key | None = None
    """The stored key, if it is one."""


NOBODY, VISITOR = Caller(Access.OPEN), Caller(Access.VISITOR)


class RateLimit:
    """A token bucket for each client address, which lives in memory for a minute or two."""

    BURST_SECONDS = 10

    def __init__(self, per_minute: float) -> None:
        self._rate = per_minute / 60
        self._burst = max(1.0, self._rate * self.BURST_SECONDS)
        self._buckets: dict[str, tuple[float, float]] = {}
        self._swept = time.monotonic()

    def spend(self, client: str) -> None:
        now = time.monotonic()
        if now - self._swept > 60:
            self._buckets = {c: b for c, b in self._buckets.items() if now - b[1] < 60}
            self._swept = now
        tokens, then = self._buckets.get(client, (self._burst, now))
        tokens = min(self._burst, tokens + (now - then) * self._rate)
        if tokens < 1:
            error = RateLimitedError("Too many photos from this address. Wait a moment.")
            error.retry_after = int((1 - tokens) / self._rate) + 1
            raise error
        self._buckets[client] = (tokens - 1, now)


def _identify(callers: dict[str, Caller], authorization: bytes) -> Caller:
    scheme, _, secret = authorization.partition(b" ")
    caller = callers.get(digest_of(secret.strip()))
    if caller is None or scheme.lower() != b"bearer":
        raise UnauthorizedError(
            "The key is wrong or has been revoked. Send 'Authorization: Bearer KEY' with a "
            "current one; `artglance keys create` makes one."
        )
    return caller


class Authenticator:
    """The keys that a worker knows. They go on working while the database is unavailable."""

    def __init__(self, settings: Settings) -> None:
        self._keyless = Access.VISITOR if settings.public else Access.OPEN
        if settings.public_browse:
            self._keyless = Access.BROWSER
        self._rate_limit = RateLimit(settings.public_rate / settings.workers)
        self._configured = {}
        if settings.admin_key:
            digest = digest_of(settings.admin_key.get_secret_value().strip().encode())
            self._configured[digest] = Caller(Access.ADMIN, "ARTGLANCE_ADMIN_KEY", "configured")
        self.set_keys([])

    def set_keys(self, keys: Sequence[Key]) -> None:
        self.keys = keys
        stored = {
            key.digest: Caller(Access[key.role.upper()], key.name, key.id, key) for key in keys
        }
        self._callers = stored | self._configured
        self._identify = lru_cache(1024)(partial(_identify, self._callers))

    def knows(self, key_id: str) -> bool:
        return any(caller.key_id == key_id for caller in self._callers.values())

    def admit(self, needed: Access, authorization: bytes | None, client: str) -> Caller:
        if authorization is None:
            if needed > self._keyless:
                raise UnauthorizedError(
                    "This call needs a key. Send the header 'Authorization: Bearer KEY'."
                )
            self._rate_limit.spend(client)
            return VISITOR
        caller = self._identify(authorization)
        if caller.role < needed:
            raise ForbiddenError(
                f"A key with the role {caller.role.name.lower()} cannot make this call. "
                f"Use one with the role {needed.name.lower()}."
            )
        return caller
