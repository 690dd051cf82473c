"""Bring a bundle up to date. Whenever it is interrupted, the file is the old one or the new one."""

import fcntl
import logging
import re
import secrets
import shutil
import stat
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import httpx

from artglance.errors import FormatError
from artglance.formats.atomic import replace_durably
from artglance.formats.bundle import Bundle, may_replace
from artglance.formats.delta import Delta
from artglance.rooms import normal_rooms
from artglance_edge import tally
from artglance_edge.download import Downloader, RetryPolicy, StaleCursorError
from artglance_edge.errors import SyncError

log = logging.getLogger(__name__)

Outcome = Literal["unchanged", "updated", "replaced"]
_CONFIRMATIONS = 2  # a catalogue that is being imported never stops changing


@dataclass(frozen=True)
class Report:
    outcome: Outcome
    revision: int
    paintings: int
    rooms: tuple[str, ...]
    received: int
    """Bytes of bundles and deltas."""

    @classmethod
    def of(cls, outcome: Outcome, bundle: Bundle, received: int) -> "Report":
        collection = bundle.collection
        return cls(outcome, collection.revision, len(collection), bundle.rooms, received)


def sync(
    url: str,
    bundle: Path | str,
    *,
    key: str = "",
    rooms: Iterable[str] = (),
    all_rooms: bool = False,
    audio: bool | None = None,
    name: str = "",
    retry: RetryPolicy | None = None,
    stop: threading.Event | None = None,
) -> Report:
    """Make `bundle` hold what the server has now, in `rooms` or else in those that it has.

    A first sync with no `rooms` takes every room, as does any with `all_rooms`.
    `audio` says whether it is to carry recordings. By default it stays as it is.
    The server lists the device under `name`, or else under its key's name.
    Setting `stop` ends the sync with a SyncError, and the next one resumes its download.
    """
    retry = retry or RetryPolicy()
    with _client(url, key) as client, _guarded(Path(bundle)) as path:
        downloader = Downloader(client, path, stop or threading.Event())
        chosen = () if all_rooms else normal_rooms(rooms) or None
        run = _Run(path, downloader, chosen, name.encode(errors="replace").decode(), audio)
        outcome = run.step(retry)
        run.device.remember(run.rooms)
        # Ask again: the server lists a device as synced only once it has seen it up to date.
        with suppress(SyncError):
            for _ in range(0 if outcome == "unchanged" else _CONFIRMATIONS):
                if run.step(replace(retry, retries=0)) == "unchanged":
                    break
        tally.send(path, partial(_post_counts, client, retry.timeout))
        assert run.bundle
        return Report.of(outcome, run.bundle, downloader.received)


def _post_counts(client: httpx.Client, timeout: float, batch: dict[str, Any]) -> bool:
    """Counts that do not get through wait for the next sync, unless they could never be used."""
    try:
        reply = client.post("counts", json=batch, timeout=timeout)
    except httpx.RequestError:
        return False
    return reply.status_code in (httpx.codes.NO_CONTENT, httpx.codes.UNPROCESSABLE_ENTITY)


def install(source: Path, bundle: Path) -> Report:
    """Put a bundle that came on a USB stick in place, as safely as a sync does."""
    with _guarded(bundle) as path:
        Bundle.open(source)
        staged = shutil.copyfile(source, _beside(path, "next"))
        installed = _swap(staged, path)
        _Device(path).remember(installed.rooms)
        return Report.of("replaced", installed, path.stat().st_size)


class _Device:
    """What outlasts a damaged bundle. It is kept in the lock file, so hold that."""

    def __init__(self, bundle: Path) -> None:
        self._file = _beside(bundle, "lock")
        self._saved = self._file.read_text("utf-8", errors="replace")
        serial, *rooms = self._saved.split("\n")
        self.serial = serial if re.fullmatch("[0-9a-f]{16}", serial) else secrets.token_hex(8)
        """Tells it from other devices that share its key or name."""
        self.rooms = normal_rooms(rooms)

    def remember(self, rooms: tuple[str, ...]) -> None:
        if (text := "\n".join([self.serial, *rooms])) != self._saved:
            self._file.write_text(text, "utf-8", errors="replace")


class _Run:
    def __init__(
        self,
        path: Path,
        downloader: Downloader,
        rooms: tuple[str, ...] | None,
        name: str,
        audio: bool | None,
    ):
        self._path, self._name, self._downloader = path, name, downloader
        self.device = _Device(path)
        self.bundle: Bundle | None = None
        try:
            self.bundle = Bundle.open(path)
        except FormatError as error:
            if path.exists():
                log.warning("Fetching a whole bundle. %s", error)
        self._held_rooms = self.bundle.rooms if self.bundle else self.device.rooms
        self.rooms = self._held_rooms if rooms is None else rooms
        self._audio = _has_audio(self.bundle) if audio is None else audio
        self._asking = {"audio": True} if self._audio else {}

    def step(self, retry: RetryPolicy) -> Outcome:
        following = self.bundle if self.bundle and self.bundle.rooms == self.rooms else None
        if following and _has_audio(following) == self._audio:
            try:
                return self._update(following, retry)
            except (StaleCursorError, FormatError) as error:
                log.warning("Fetching a whole bundle. %s", error)
        # A room that is empty at the first sync is a slip of the finger; later, it is a rehang.
        query = {"room": self.rooms, "allow_empty": self.rooms == self._held_rooms}
        if not (file := self._downloader.fetch("bundle", query | self._asking, retry)):
            raise SyncError("The server sent no bundle. Check that the address is Artglance's.")
        try:
            self.bundle = _swap(file, self._path)
        except FormatError as error:  # the download stays, so that trying again costs nothing
            raise SyncError(f"The server's bundle cannot be used here. {error}") from None
        return "replaced"

    def _update(self, old: Bundle, retry: RetryPolicy) -> Outcome:
        query = {"since": old.cursor, "vocabulary": old.collection.vocabulary.id}
        query |= {"serial": self.device.serial}
        query |= {"device": self._name} if self._name else {}
        if file := self._downloader.fetch(
            "sync", {**query, "room": self.rooms, **self._asking}, retry
        ):
            with (staged := _beside(self._path, "next")).open("wb") as out:
                out.writelines(Delta.from_bytes(file.read_bytes()).apply(old).chunks())
            old.release()
            self.bundle = _swap(staged, self._path)
        self._downloader.discard()
        return "updated" if file else "unchanged"


def _has_audio(bundle: Bundle | None) -> bool:
    return bundle is not None and bundle.recordings is not None


def _swap(staged: Path, path: Path) -> Bundle:
    """Only a file that opens, and is safely on the disk, takes the old one's place."""
    bundle = Bundle.open(staged)
    with suppress(OSError):  # there may be no old one, and FAT has no modes
        staged.chmod(path.stat().st_mode | stat.S_IWUSR)  # flushing opens it for writing
    replace_durably(staged, path)
    return bundle


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")


@contextmanager
def _guarded(path: Path) -> Iterator[Path]:
    """Take the sole right to change a bundle, and explain what the disk refuses."""
    try:
        path = path.resolve()
        # Where there has been a sync before, an unrecognizable file is a bundle gone bad.
        if not (_beside(path, "lock").exists() or may_replace(path)):
            raise SyncError(f"{path} is not a bundle, so it is left alone. Name another file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with _beside(path, "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            _beside(path, "next").unlink(missing_ok=True)  # from a run that was killed
            try:
                yield path
            finally:
                _beside(path, "next").unlink(missing_ok=True)
    except OSError as error:
        raise SyncError(
            f"{path} cannot be written: {error.strerror}. "
            "It must be a file in a writable folder, with room for a second copy."
        ) from None


def check_address(url: str, key: str) -> None:
    """Refuse at once what no retry could cure."""
    if not (key.isascii() and key.strip().isprintable()):
        raise SyncError("The key holds characters that no key has. Copy it again.")
    with suppress(httpx.InvalidURL, UnicodeError):
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 65536:
            return
    raise SyncError(f"{url!r} is not a server's address. Give one like http://museum:8000.")


def _client(url: str, key: str) -> httpx.Client:
    check_address(url, key)
    headers = {"Accept-Encoding": "identity"}  # ranges count the file's own bytes
    headers |= {"Authorization": f"Bearer {key.strip()}"} if key.strip() else {}
    try:
        return httpx.Client(base_url=url, headers=headers)
    except OSError as error:
        raise SyncError(f"SSL_CERT_FILE cannot be used ({error}). Name a PEM file.") from None
