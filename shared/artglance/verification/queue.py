"""The candidates checked so far in one photo, and which are still worth checking."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.decision import selection
from artglance.features.local import Features
from artglance.imaging.photo import Photo
from artglance.index.searcher import Searcher
from artglance.options import Find, Options
from artglance.results import Match
from artglance.retrieval.shortlist import Candidate
from artglance.verification import initial_pose
from artglance.verification.photometric import confidence
from artglance.verification.planar import Finding, density, verify

_WEIGHTY = 40  # the score of votes that deserve a second, finer comparison
_RETRY_GAIN = 1.3  # how much a refused candidate's score must grow to earn another check
_CLEAR = 0.6  # the correlation above which a match is hardly a mere variant of the true work
_WEAK = 0.5  # and under which the true work may have had no votes at all
_ECHO_STEP = 5
_FINE_SIDE = 160
_SEEN_SCORE = 7  # under this least score for a rival, a glance has too few votes to rule one out
# Of a match's score, the share under which a rival is no look-alike: if it is clear, and if not.
_RIVAL_SHARES = {True: 0.25, False: 0.1}


@dataclass(frozen=True)
class _Located:
    match: Match
    finding: Finding
    rival_score: float


class Inquiry:
    def __init__(self, photo: Photo, scope: Searcher, options: Options, find: Find) -> None:
        self.photo, self.scope, self.options, self.find = photo, scope, options, find
        self.outlines: Sequence[Array] = ()
        """Frames seen in the photo, once they have been looked for."""
        self.settled = False
        """Whether the main painting is all that was asked for, and has been found."""
        self._sure: dict[int, _Located] = {}
        self._near: dict[int, Match] = {}
        self._tried: dict[int, float] = {}

    @property
    def clear(self) -> bool:
        """Whether the true work would have been seen, were any match only a variant of it."""
        sure = self._sure.values()
        return all(each.rival_score >= _SEEN_SCORE and not self._rivals(each) for each in sure)

    def _rivals(self, located: _Located) -> list[_Located]:
        """The other paintings that claim its region."""
        match = located.match
        others = (s for s in self._sure.values() if s.match.painting is not match.painting)
        return [other for other in others if self._meet(other.match.outline, match.outline)]

    def explains(self, outline: Array) -> bool:
        """Whether a painting has been named there."""
        return any(self._meet(each.match.outline, outline) for each in self._sure.values())

    def _meet(self, first: Array, second: Array) -> bool:
        return geometry.overlap(first, second) > self.options.same_region

    def check(self, candidates: Iterable[Candidate]) -> None:
        """Check candidates in turn, until too many have failed."""
        patience = self.options.patience
        for candidate in candidates:
            if self.settled and all(candidate.score < s.rival_score for s in self._sure.values()):
                break
            if self._is_due(candidate) and not self._admit(candidate):
                patience -= 1
                if not patience:
                    break

    def _is_due(self, candidate: Candidate) -> bool:
        number, votes = candidate.reference, candidate.votes
        if candidate.outline is not None:
            return number not in self._sure
        if number in self._sure or candidate.score < _RETRY_GAIN * self._tried.get(number, 0):
            return False
        stronger = [s.match.outline for s in self._sure.values() if candidate.score < s.rival_score]
        where = complex(votes.seen[:, 0].mean()) if stronger else 0j
        return all(cv2.pointPolygonTest(o, (where.real, where.imag), False) < 0 for o in stronger)

    def _admit(self, candidate: Candidate) -> bool:
        """Verify a candidate, record the outcome, and say whether it can be named."""
        number = candidate.reference
        if candidate.outline is None:
            self._tried[number] = candidate.score
        finding = self._verify(candidate)
        if not finding or (
            finding.detail < self.options.near_detail and finding.correlation < _CLEAR
        ):
            return False
        match = self._match(candidate, finding)
        if match.confidence < selection.MIN_CONFIDENCE:
            self._near[number] = match
            return False
        self._near.pop(number, None)
        share = _RIVAL_SHARES[finding.correlation > _CLEAR]
        self._sure[number] = _Located(match, finding, share * candidate.score)
        outlines = [each.match.outline for each in self._sure.values()]
        self.settled = self.find == "main" and selection.fills_centre(outlines, self.photo)
        return True

    def _verify(self, candidate: Candidate) -> Finding | None:
        reference = self.scope.reference(candidate.reference)
        picture, enough, best = reference.pixels(), self.options.ample_detail, None
        persist = bool(candidate.votes.weights.sum() > _WEIGHTY)
        boxes = geometry.corners(*picture.shape[::-1]), reference.corners
        for guess in initial_pose.for_candidate(candidate, boxes, self.outlines):
            finding = verify(self.photo, picture, guess, enough, persist)
            persist = False
            if finding and geometry.is_plausible(finding.homography, reference.corners):
                best = finding if not best or finding.detail > best.detail else best
                if best.detail > enough:
                    break
        return best

    def _match(self, candidate: Candidate, finding: Finding) -> Match:
        number, votes = candidate.reference, candidate.votes
        reference = self.scope.reference(number)
        origin, size = reference.bounds[:2], reference.bounds[2:] - reference.bounds[:2]
        ends = (
            (initial_pose.points(votes.known[:, 0]) - origin) / size,
            initial_pose.points(votes.seen[:, 0]),
        )
        return Match(
            painting=self.scope.painting(number),
            reference=self.scope.key(number),
            confidence=confidence(finding.detail),
            outline=geometry.project(finding.homography, reference.corners),
            strength=finding.detail,
            pairs=np.array(ends).swapaxes(0, 1),
        )

    def echoes(self) -> Iterator[Features]:
        """The features of each weak match's own reference, where they would be in the photo.

        Searching for them finds the catalogue's variants of it, even those that the photo is too
        poor to vote for, so that one of them is never named in place of another.
        """
        for number, located in list(self._sure.items()):
            if located.finding.correlation < _WEAK or located.rival_score < 2 * _SEEN_SCORE:
                own = self.scope.reference(number).features
                yield own[np.arange(0, len(own), _ECHO_STEP)].mapped(located.finding.homography)

    def matches(self) -> list[Match]:
        """Everything located. Paintings that claim one region are compared on equal terms."""
        matches = {number: located.match for number, located in self._sure.items()}
        for number, located in self._sure.items():
            if rivals := self._rivals(located):
                # At one scale in the photo, however their references are cropped.
                largest = max(each.finding.span for each in (located, *rivals))
                side = min(_FINE_SIDE, largest) * located.finding.span / largest
                picture = self.scope.reference(number).pixels()
                strength = density(self.photo, picture, located.finding.homography, side)
                matches[number] = replace(located.match, strength=strength)
        return [*matches.values(), *self._near.values()]
