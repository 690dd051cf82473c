"""Fetch a bundle or a delta over a network that stalls and drops, resuming where it broke."""

import logging
import mmap
import random
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import tenacity

from artglance.formats.container import MAGIC, is_intact
from artglance.retry_after import retry_after
from artglance_edge.errors import SyncError

log = logging.getLogger(__name__)

_TRY_AGAIN = {408, 429, 500, 502, 503, 504}
_LONGEST_WAIT = 30
_UNTAGGED = "untagged"  # a proxy dropped the ETag, so there is nothing to resume against


@dataclass(frozen=True)
class RetryPolicy:
    timeout: float = 10
    """Seconds of silence after which a connection is given up."""
    retries: int = 4
    """Further attempts in a row that gain nothing. One that gains bytes starts the count anew."""
    first_wait: float = 0.5
    """Seconds before the first retry. Each later one waits twice as long."""

    def wait(self, failures: int, error: BaseException | None) -> float:
        seconds: float = max(self.first_wait * 2 ** max(failures - 1, 0), getattr(error, "wait", 0))
        # A rack of devices must not keep step, and the global generator is the host's.
        return min(seconds, _LONGEST_WAIT) * random.SystemRandom().uniform(1, 1.3)


class StaleCursorError(SyncError):
    """The server cannot say what differs from this bundle, so a whole one is needed."""


class _BrokenError(Exception):
    """A failure that another attempt may get past."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Downloader:
    """What has arrived is kept beside the bundle, under the server's tag for its content."""

    def __init__(self, client: httpx.Client, bundle: Path, stop: threading.Event) -> None:
        self._client, self._folder, self._prefix = client, bundle.parent, f".{bundle.name}."
        self._stop, self._furthest = stop, 0
        self.received = 0
        """Bytes of bundles and deltas so far."""

    def fetch(self, route: str, query: dict[str, Any], retry: RetryPolicy) -> Path | None:
        """The whole reply in a file, or None if the server has nothing to send."""
        self._furthest = self._held()[1]
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((httpx.RequestError, _BrokenError)),
            after=self._note_progress,
            stop=tenacity.stop_after_attempt(retry.retries + 1),
            wait=lambda state: retry.wait(state.attempt_number, _error(state)),
            before_sleep=lambda state: log.warning("%s Trying again.", _describe(_error(state))),
            sleep=self._pause,
        )
        try:
            return retrying(self._attempt, route, query, retry.timeout)
        except tenacity.RetryError as error:
            raise SyncError(
                f"{_describe(error.last_attempt.exception())} Check the address and the network, "
                "then sync again: it will go on from where it stopped."
            ) from None

    def _note_progress(self, state: tenacity.RetryCallState) -> None:
        if (size := self._held()[1]) > self._furthest:
            self._furthest, state.attempt_number = size, 0

    def _pause(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise SyncError("The sync was stopped. The next will go on from where it stopped.")

    def discard(self) -> None:
        for file in self._files():
            file.unlink()

    def _files(self) -> list[Path]:
        own = re.compile(re.escape(self._prefix) + r"\w+\.download")
        return [file for file in self._folder.iterdir() if own.fullmatch(file.name)]

    def _held(self) -> tuple[str, int]:
        """The tag and size of a download that can be resumed."""
        for file in self._files():
            if (tag := file.name.split(".")[-2]) != _UNTAGGED:
                return tag, file.stat().st_size
        return "", 0

    def _attempt(self, route: str, query: dict[str, Any], timeout: float) -> Path | None:
        tag, size = self._held()
        start = max(size - 1, 0)  # so that the range is never empty, even for a finished file
        headers = {"Range": f"bytes={start}-", "If-Range": f'"{tag}"'} if start else {}
        with self._client.stream("GET", route, params=query, headers=headers, timeout=timeout) as r:
            if r.status_code == httpx.codes.NO_CONTENT:
                return None
            if r.status_code == httpx.codes.OK:
                self.discard()
                found = re.search(r"[0-9a-f]{32}", r.headers.get("ETag", ""))
                tag, start = found[0] if found else _UNTAGGED, 0
            elif not (start and r.status_code == httpx.codes.PARTIAL_CONTENT):
                raise _refusal(r)
            path = self._folder / f"{self._prefix}{tag}.download"
            with path.open("ab") as file:
                file.truncate(start)
                for piece in r.iter_bytes():
                    self._pause(0)
                    file.write(piece)
                    self.received += len(piece)
        _check(path)
        return path


def _check(path: Path) -> None:
    """Tell damage on the way, which a retry cures, from a file that cannot be used."""
    with path.open("rb") as file:
        start = file.read(len(MAGIC))
        if start == MAGIC and is_intact(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)):
            return
    path.unlink()
    if MAGIC.startswith(start):
        raise _BrokenError("The download arrived damaged or cut short.")
    raise _BrokenError("The reply is not from Artglance; it may be the Wi-Fi's sign-in page.")


def _error(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _describe(error: BaseException | None) -> str:
    if isinstance(error, _BrokenError):
        return str(error)
    if isinstance(error, httpx.TimeoutException):
        return "The server does not answer."
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        raise SyncError(
            f"The server's certificate is not trusted ({error}). Check this device's clock, or "
            "set SSL_CERT_FILE to the certificate of the authority that issued it."
        ) from None
    return f"The connection to the server failed ({error})."


def _refusal(reply: httpx.Response) -> Exception:
    status = reply.status_code
    if reply.has_redirect_location:
        return SyncError(f"The server redirects to {reply.headers['Location']}. Use that address.")
    if status == httpx.codes.UNAUTHORIZED:
        return SyncError("The key is missing, wrong or revoked. Set ARTGLANCE_KEY to an edge key.")
    try:
        reply.read()
        message = str(reply.json()["error"]["message"])
    except (ValueError, KeyError, TypeError):
        message = f"The reply was {status} {reply.reason_phrase}."
    if status == httpx.codes.GONE:
        return StaleCursorError(message)
    if status in _TRY_AGAIN:
        return _BrokenError(message, retry_after(reply.headers))
    if status == httpx.codes.NOT_FOUND:
        return SyncError("No Artglance server is at that address. Give its root, with no path.")
    return SyncError(message)
