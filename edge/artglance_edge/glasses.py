"""What a host app embeds: frames in, events and cards out."""

import datetime
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from artglance.arrays import Array, Image
from artglance.options import Options
from artglance.painting import Painting
from artglance.results import Result
from artglance.rooms import normal_rooms
from artglance_edge.bundle_watcher import BundleWatcher
from artglance_edge.frames import Frame
from artglance_edge.gaze import Gaze
from artglance_edge.live import LiveOptions, LiveRecognizer

_TAP_FRAMES = 3  # the tap itself shakes the camera, so the first frame may not do


@dataclass(frozen=True, eq=False)
class Event:
    """The painting in view has changed, or a tap has been answered."""

    painting: Painting | None
    """In the visitor's language. None when there is no painting in view any more."""
    thumbnail: bytes | None
    """A JPEG file, unless the painting's rights forbid showing one."""
    result: Result
    languages: tuple[str, ...]
    frame: int
    """How many frames came before this one."""
    detail: dict[str, Any] | None = None
    """The detail that the gaze rests on, as on a card: its `title`, `text` and `audio`."""

    @property
    def language(self) -> str | None:
        """The translation that `painting` is in, if any."""
        matches = self.result.matches
        return matches[0].painting.language_for(self.languages) if matches else None

    def to_dict(self) -> dict[str, Any]:
        """Shaped like the server's reply to POST /recognize."""
        reply = self.result.to_dict(lambda painting: painting.describe(self.languages))
        return {**reply, "frame": self.frame, "detail": self.detail}


class Glasses:
    """Call `see` from one thread. `tap` and `language` may be used from any."""

    def __init__(
        self,
        bundle: Path | str,
        *,
        language: str = "",
        tap_only: bool = False,
        server: str = "",
        key: str = "",
        rooms: Iterable[str] = (),
        name: str = "",
        sync_seconds: float = 300,
        options: LiveOptions | None = None,
        matching: Options | None = None,
    ) -> None:
        """With `server`, the bundle is synced in the background, and need not exist yet."""
        self.language = language
        """The visitor's, such as "it". The next frame brings the card in the new language."""
        self._tap_only, self._tap_frames, self._frames = tap_only, 0, 0
        self._shown: Event | None = None
        self._matching = matching
        self.gaze = Gaze()
        self._shown_detail: int | None = None
        self._live = LiveRecognizer(self._recognize, options or LiveOptions())
        self.counts = self._live.counts
        """How many frames were recognized, tracked or skipped."""
        syncer = None
        if server:
            from artglance_edge.sync_client import check_address, sync

            check_address(server, key)
            syncer = partial(sync, server, bundle, key=key, rooms=normal_rooms(rooms), name=name)
        self._watcher = BundleWatcher(Path(bundle), syncer, sync_seconds)
        self._bundle = self._watcher.bundle()

    def see(self, frame: Frame | Image, at: float | None = None) -> Event | None:
        """Take in a Frame, or RGB or grey pixels. Returns an event if the card should change.

        `at` is the frame's time in seconds. Give it for a recording; it defaults to now.
        """
        frame = frame if isinstance(frame, Frame) else Frame.of(frame)
        self._frames += 1
        self._bundle = self._watcher.bundle()
        if self._tap_frames:
            result = self._recognize(frame)
            self._tap_frames = 0 if result.matches else self._tap_frames - 1
            if not self._tap_frames:
                self._live.adopt(result, frame, at)
                self._watcher.count(result)
                return self._show(result)
        if self._tap_only:
            held = self._shown.result if self._shown else None
        else:
            self._live.update(frame, at)
            held = self._live.result
            now = time.monotonic() if at is None else at
            match = held.matches[0] if held else None
            self.gaze.update(match, self.outline, (frame.width, frame.height), now)
        return self._changed(held, frame)

    def tap(self) -> None:
        """Ask now. One of the next three frames brings an event, even if nothing is recognized."""
        self._tap_frames = _TAP_FRAMES

    @property
    def outline(self) -> Array | None:
        """The (4, 2) corners of the painting in view, as last tracked."""
        return None if self._tap_only else self._live.outline

    def recording(self, name: str) -> bytes | None:
        """The audio file that a card or a detail names, if the bundle carries recordings."""
        return bytes((self._bundle.recordings or {}).get(name, b"")) or None

    def wait_for_bundle(self, seconds: float | None = None) -> bool:
        return self._watcher.ready.wait(seconds)

    def close(self) -> None:
        self._watcher.close()

    def __enter__(self) -> "Glasses":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recognize(self, frame: Frame) -> Result:
        return self._bundle.recognize(frame.pixels(), options=self._matching)

    def _changed(self, held: Result | None, frame: Frame) -> Event | None:
        """An event if the card is out of date: for another painting, or edited or withdrawn."""
        shown = self._shown.result.matches if self._shown else ()
        before = shown[0].painting if shown else None
        now = None
        if held and held.matches:
            now = self._bundle.collection.paintings.get(held.matches[0].painting.id)
            if not (now and now.on_view(datetime.date.today().isoformat())):
                now = None
                self._live.forget()
        current = self._shown and self._shown.languages == self._spoken()
        if now == before and (not now or (current and self._shown_detail == self.gaze.detail)):
            return None
        revision = self._bundle.collection.revision
        if held and now:
            outline = held.matches[0].outline if self.outline is None else self.outline
            match = replace(held.matches[0], painting=now, outline=outline)
            held = replace(held, matches=(match,), revision=revision)
            if not before or before.id != now.id:
                self._watcher.count(held)
            return self._show(held)
        return self._show(Result((), (), None, frame.width, frame.height, revision, {}))

    def _spoken(self) -> tuple[str, ...]:
        return (self.language.replace("_", "-"),)

    def _show(self, result: Result) -> Event:
        painting, languages = result.matches[0].painting if result.matches else None, self._spoken()
        self._shown_detail = at = self.gaze.detail
        details = painting.describe(languages)["details"] if painting else []
        self._shown = Event(
            painting and painting.in_language(languages),
            self._bundle.thumbnail(painting) if painting else None,
            result,
            languages,
            self._frames - 1,
            details[at] if at is not None and at < len(details) else None,
        )
        return self._shown
