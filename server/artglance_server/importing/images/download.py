"""Download what the operator's source names: politely, with retries, and only if it changed."""

import json
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from io import BytesIO
from typing import IO, TYPE_CHECKING, Any

from artglance.retry_after import retry_after
from artglance_server import limits
from artglance_server.errors import InvalidError

if TYPE_CHECKING:
    import httpx

CONNECTIONS = 2  # to each host at once
RETRY_SECONDS = (0.5, 2, 6)
LONGEST_WAIT = 120  # that a server's Retry-After can ask for
GIVE_UP_AFTER = 8  # downloads in a row; else a dead host would cost ten seconds for every row
JSON_BYTES = 64 * limits.MB
_TRANSIENT = {408, 425, 429, 500, 502, 503, 504}


class RefusedError(InvalidError):
    """The server answered, and asking again would not help."""


class _TransientError(Exception):
    """Asking again may help."""


@dataclass(frozen=True)
class Download:
    changed: bool
    url: str
    """Where it came from, after redirects."""
    conditions: dict[str, str]
    """The headers with which to ask whether it has changed since."""


class Fetcher:
    """Any number of threads may share one."""

    def __init__(self) -> None:
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()
        self._slots: dict[str, threading.Semaphore] = defaultdict(
            lambda: threading.Semaphore(CONNECTIONS)
        )
        self._quiet_until: dict[str, float] = defaultdict(float)
        self._failures: Counter[str] = Counter()
        self._down: set[str] = set()
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()
        if self._client:
            self._client.close()

    def json(self, url: str) -> tuple[Any, str]:
        """The document, and the URL that its relative links start from."""
        file = BytesIO()
        accept = {"Accept": "application/ld+json, application/json, */*;q=0.1"}
        final = self.download(url, file, accept, JSON_BYTES).url
        try:
            return json.loads(file.getvalue()), final
        except (ValueError, RecursionError):
            raise RefusedError(
                f"{shown(url)} is not JSON. Give the address of an IIIF manifest or collection."
            ) from None

    def download(
        self,
        url: str,
        file: IO[bytes],
        headers: Mapping[str, str],
        most: int = limits.REFERENCE_BYTES,
    ) -> Download:
        import httpx
        import tenacity

        try:
            host = httpx.URL(url).netloc.decode()
        except (httpx.InvalidURL, ValueError):
            raise RefusedError(f"{url[:200]!r} is not a valid URL. Correct it.") from None
        with self._lock:
            slots = self._slots[host]
            self._client = client = self._client or httpx.Client(
                headers={"User-Agent": f"Artglance/{version('artglance')} (collection import)"},
                follow_redirects=True,
                timeout=httpx.Timeout(60, connect=10),
            )

        def attempt() -> Download:
            self._closed.wait(self._quiet_until[host] - time.monotonic())
            if host in self._down or self._closed.is_set():
                raise InvalidError(f"{host} keeps failing. Run the import again when it is up.")
            try:
                with client.stream("GET", url, headers=headers) as reply:
                    if reply.status_code not in _TRANSIENT:
                        self._failures[host] = 0
                        return _save(reply, url, file, most)
            except (httpx.TooManyRedirects, httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
                raise RefusedError(f"{shown(url)} leads nowhere ({error}). Correct it.") from None
            except (httpx.HTTPError, UnicodeError) as error:
                raise _TransientError(str(error) or type(error).__name__) from None
            self._pause(host, min(retry_after(reply.headers), LONGEST_WAIT))
            raise _TransientError(f"{reply.status_code} {reply.reason_phrase}")

        with slots:
            retries = len(RETRY_SECONDS) if self._failures[host] < GIVE_UP_AFTER else 0
            try:
                return tenacity.Retrying(
                    retry=tenacity.retry_if_exception_type(_TransientError),
                    stop=tenacity.stop_after_attempt(1 + retries),
                    wait=tenacity.wait_chain(*map(tenacity.wait_fixed, RETRY_SECONDS)),
                    sleep=partial(self._pause, host),
                    reraise=True,
                )(attempt)
            except _TransientError as fault:
                self._failures[host] += 1
                # A 500 may come from a run of broken images, which must not keep out the rest.
                if self._failures[host] >= GIVE_UP_AFTER and not str(fault).startswith("500"):
                    self._down.add(host)
                raise InvalidError(
                    f"{shown(url)} could not be fetched ({fault}). Run the import again later."
                ) from None

    def _pause(self, host: str, seconds: float) -> None:
        """Hold back every thread's next request to a host."""
        self._quiet_until[host] = max(self._quiet_until[host], time.monotonic() + seconds)


def _save(reply: "httpx.Response", url: str, file: IO[bytes], most: int) -> Download:
    if reply.status_code not in (200, 304):
        raise RefusedError(
            f"{shown(url)} answered {reply.status_code} {reply.reason_phrase}. Check the address."
        )
    too_large = RefusedError(f"{shown(url)} is over {most // limits.MB} MB. Link a smaller copy.")
    if int(reply.headers.get("Content-Length", 0)) > most:
        raise too_large
    file.seek(0)
    file.truncate()
    for chunk in reply.iter_bytes():
        if file.tell() + len(chunk) > most:
            raise too_large
        file.write(chunk)
    file.flush()
    asking = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
    conditions = {ask: reply.headers.get(name, "") for ask, name in asking.items()}
    usable = {ask: text for ask, text in conditions.items() if text and text.isascii()}
    return Download(reply.status_code == 200, str(reply.url), usable)


def shown(url: str) -> str:
    """A URL without the password that it may hold."""
    scheme, _, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}" if rest else url
