"""Decide, frame by frame, which painting the visitor is looking at, doing as little as will do."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import cv2

from artglance import geometry
from artglance.arrays import Array
from artglance.decision.centre import has_unknown_at_centre
from artglance.imaging.photo import Photo
from artglance.options import Options
from artglance.results import Match, Result
from artglance_edge.frames import Frame
from artglance_edge.tracker import ObjectTracker, Tracker


@dataclass(frozen=True)
class LiveOptions:
    search_seconds: float = 0.095
    """The pause after a recognition that found nothing. Longer saves battery and answers later."""
    recheck_seconds: float = 1
    """How long tracking is trusted before recognizing again. Longer saves battery."""
    idle_seconds: float = 3
    """The same for a view that does not change at all."""
    unconfirmed_seconds: float = 10
    """How long a painting is held by tracking alone, while recognition cannot see it."""
    walk_around_seconds: float = 30
    """The same for an object in the round, since some of its sides may have no reference."""
    let_go_seconds: float = 0.4
    """How long the visitor must look away. Shorter clears the card sooner, and may flicker."""
    hidden_seconds: float = 1.2
    """The same for a painting that vanished from the middle, as when someone walks past it."""
    sure_confidence: float = 0.9
    """A match below this is announced only if the next recognition agrees."""
    switch_ratio: float = 1.3
    """How much more prominent a neighbour must be to take over. At 1, two paintings flicker."""
    min_tracking: float = 0.8
    """The correlation at which a patch is still the painting. Lower holds on through more."""
    min_change: int = 8
    """The grey levels by which some part of the view must change for it to count as new."""
    min_sharpness: float = 0.2
    """Frames below this wait for a better one. Higher skips some that could be recognized."""
    blur_seconds: float = 0.3
    """The longest wait for a sharp frame, since some paintings are soft themselves."""


class LiveRecognizer:
    """Holds on to one painting at a time. Times are in seconds, on any steady clock."""

    def __init__(self, recognize: Callable[[Frame], Result], options: LiveOptions) -> None:
        self._recognize, self._options = recognize, options
        self.result: Result | None = None
        """The latest recognition that named the painting in view."""
        self.counts: Counter[str] = Counter()
        """How many frames were recognized, tracked, unchanged, blurred or left during a pause."""
        self._tracker: Tracker | ObjectTracker | None = None
        self._lost = False
        self._candidate: str | None = None
        self._signature: Array | None = None
        self._missed = False
        self._recognized_at = self._confirmed_at = self._seen_at = -math.inf
        self._pause = options.search_seconds
        self._blurred: Array | None = None
        self._blurred_since = math.inf

    @property
    def outline(self) -> Array | None:
        return self._tracker.outline if self._tracker else None

    def forget(self) -> None:
        """Drop the painting, and recognize the next frame whatever it looks like."""
        self.result = self._tracker = self._candidate = None
        self._recognized_at = -math.inf

    def adopt(self, result: Result, frame: Frame, at: float | None) -> None:
        """Hold on to whatever a recognition of this frame names."""
        now = time.monotonic() if at is None else at
        self.result = result if result.matches else None
        self._tracker = None
        for match in result.matches[:1]:
            kind = ObjectTracker if match.shape == "round" else Tracker
            self._tracker = kind(frame, match.outline)
        self._lost, self._seen_at, self._confirmed_at, self._recognized_at = False, now, now, now

    def update(self, frame: Frame, at: float | None) -> None:
        """`at` is the frame's time in a recording, or None if it is live."""
        options, now = self._options, time.monotonic() if at is None else at
        self.counts[work := self._work(frame, now)] += 1
        if at is None and work == "recognized":
            # However slow the device, it rests for at least as long as it searches.
            self._pause = max(options.search_seconds, 2 * (time.monotonic() - now))
        if self._tracker:
            if not self._lost and frame.cover(self._tracker.outline, 1 / 2) > 0:
                self._seen_at = now
            vanished = self._lost and frame.cover(self._tracker.outline, 1 / 10) > 0
            grace = options.hidden_seconds if vanished else options.let_go_seconds
            solid = isinstance(self._tracker, ObjectTracker)
            patience = options.walk_around_seconds if solid else options.unconfirmed_seconds
            unconfirmed = now - self._confirmed_at > patience
            if now - self._seen_at > grace or (unconfirmed and self._missed):
                self.result = self._tracker = None

    def _work(self, frame: Frame, now: float) -> str:
        options, waited = self._options, now - self._recognized_at
        due = bool(self._candidate) or not 0 <= waited < options.recheck_seconds
        if (
            not self._candidate
            and 0 <= waited < options.idle_seconds
            and self._is_like(frame, self._signature)
        ):
            return "unchanged"
        if self._tracker:
            self._lost = not self._tracker.follow(frame, options.min_tracking)
            # Once it has left the middle, a neighbour may be there.
            if not (due or self._lost) and frame.cover(self._tracker.outline, 1 / 10) > 0:
                self._signature = frame.signature
                return "tracked"
        self._signature = None  # a frame that is put off must not make the next one look old
        held = self._tracker is not None and not self._lost
        if not due and (self._missed or held) and waited < self._pause * (3 if held else 1):
            return "tracked" if held else "paused"
        # If the camera is steady, the view is soft by nature, and waiting will not sharpen it.
        if frame.sharpness < options.min_sharpness and not self._is_like(frame, self._blurred):
            self._blurred, self._blurred_since = frame.signature, min(self._blurred_since, now)
            if now - self._blurred_since < options.blur_seconds:
                return "blurred"
        self._signature, self._recognized_at, self._blurred_since = frame.signature, now, math.inf
        self._consider(self._recognize(frame), frame, now)
        return "recognized"

    def _is_like(self, frame: Frame, signature: Array | None) -> bool:
        return signature is not None and bool(
            cv2.norm(frame.signature, signature, cv2.NORM_INF) < self._options.min_change
        )

    def _consider(self, result: Result, frame: Frame, now: float) -> None:
        candidate, self._candidate, self._missed = self._candidate, None, not result.matches
        if not result.matches:
            if self._is_refuted(result, frame):
                self.result = self._tracker = None
            return
        match = result.matches[0]
        if not (self.result and self.result.matches[0].painting.id == match.painting.id):
            if not self._displaces(match, frame):
                return
            if match.confidence < self._options.sure_confidence and candidate != match.painting.id:
                self._candidate = match.painting.id
                return
        held = self._tracker if self._is_better_placed(match, frame) else None
        self.adopt(result, frame, now)
        self._tracker = held or self._tracker

    def _is_better_placed(self, match: Match, frame: Frame) -> bool:
        """Whether the object that is held should keep its tracked outline.

        From far around it, recognition sees only its rim, and puts the outline to one side.
        """
        tracker, same = self._tracker, self.result and self.result.matches[0].painting.id
        if self._lost or same != match.painting.id or not isinstance(tracker, ObjectTracker):
            return False
        return frame.cover(tracker.outline, 1 / 3) > frame.cover(match.outline, 1 / 3)

    def _is_refuted(self, result: Result, frame: Frame) -> bool:
        """Whether the painting held is only like the work in view, or next to an unknown one."""
        held = self.result.matches[0].painting.id if self.result else None
        doubt = next((each for each in result.suggestions if each.painting.id == held), None)
        # An object seen from far around it is placed to one side of itself, which refutes nothing.
        aside = doubt.evidence if doubt and doubt.reason == "to_the_side" else None
        if aside and aside.shape == "flat":
            return has_unknown_at_centre(Photo(frame.pixels()), [aside.outline], Options())
        return bool(doubt and doubt.reason == "similar")

    def _displaces(self, match: Match, frame: Frame) -> bool:
        if not self._tracker or self._lost:
            return True
        held = self._tracker.outline
        if geometry.overlap(held, match.outline) > 1 / 2:  # the tracker is on the wrong painting
            return True
        ratio = self._options.switch_ratio
        return frame.cover(match.outline, 1 / 3) > ratio * frame.cover(held, 1 / 3)
