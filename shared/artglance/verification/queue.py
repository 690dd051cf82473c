"""Which candidates to verify in one photo, and when to stop."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from artglance import geometry
from artglance.arrays import Array
from artglance.imaging.photo import Photo
from artglance.index.searcher import Searcher
from artglance.options import Find, VerifyOptions
from artglance.retrieval.shortlist import Candidate
from artglance.verification.close_up import verify_flat
from artglance.verification.identity import strength_among
from artglance.verification.multiview import pooled, verify_multiview
from artglance.verification.verifier import Located, Verification, Verifier

_VERIFIERS: dict[str, Verifier] = {"flat": verify_flat, "round": verify_multiview}
# Of a match's votes, the share under which a rival is no look-alike: if it is clear, and if not.
_RIVAL_SHARES = {True: 0.25, False: 0.1}
_DISCOUNT = 1.5  # how much the contradiction of rivals counts against what they share


@dataclass(frozen=True)
class _Accepted:
    verification: Verification
    rival_score: float
    """The weight of votes under which a candidate in its region is not worth checking."""


class VerificationQueue:
    def __init__(
        self, photo: Photo, searcher: Searcher, find: Find, options: VerifyOptions
    ) -> None:
        self._photo, self._searcher, self._find = photo, searcher, find
        self._options = options
        self._accepted: dict[int, _Accepted] = {}
        self._near: dict[int, Verification] = {}
        self._tried: dict[int, float] = {}
        self._views: dict[int, tuple[Candidate, Verification]] = {}

    def check(self, candidates: Iterable[Candidate], quads: Sequence[Array] = ()) -> None:
        """Verify candidates in turn, until too many have failed."""
        self._check(candidates, quads, self._options.patience)

    def check_views(self, candidates: Iterable[Candidate]) -> None:
        """The same for views of objects with new votes, whatever their earlier ones came to."""
        self._tried.clear()
        self._check(candidates, (), self._options.direct_patience)

    def _check(
        self, candidates: Iterable[Candidate], quads: Sequence[Array], patience: int
    ) -> None:
        failures = 0
        for candidate in candidates:
            weaker = all(candidate.score < each.rival_score for each in self._accepted.values())
            if weaker and self.settled:
                break
            if self._is_due(candidate):
                reference = self._searcher.reference(candidate.reference)
                verify = _VERIFIERS[reference.shape]
                found = verify(self._photo, candidate, reference, quads, self._options)
                if found and reference.shape == "round":
                    found = self._with_other_views(candidate, found)
                self._record(candidate, found)
                # A work that is only contradicted has its original, perhaps, further down.
                failures += not found or found.detail < self._options.naming_detail
                if failures == patience:
                    break

    def _with_other_views(self, candidate: Candidate, found: Verification) -> Verification:
        number = candidate.reference
        if found.detail < self._options.pooled_detail:
            return found
        if number not in self._views or found.detail > self._views[number][1].detail:
            self._views[number] = candidate, found
        own = self._views[number][1]
        others = (self._views[n][1] for n in self._searcher.views[number] if n in self._views)
        return replace(own, detail=pooled(others).detail)

    def _is_due(self, candidate: Candidate) -> bool:
        views = self._searcher.views.get(candidate.reference, [candidate.reference])
        if any(number in self._accepted for number in views):
            return False
        # One that was plainly seen and still ruled out gets no second draw.
        near = self._near.get(candidate.reference)
        if near and near.detail > self._options.ample_detail:
            return False
        if candidate.outline is not None:
            return True
        if candidate.score < self._options.retry_gain * self._tried.get(candidate.reference, 0):
            return False
        stronger = [each for each in self._accepted.values() if candidate.score < each.rival_score]
        at = complex(candidate.votes.query[:, 0].mean()) if stronger else 0j
        return not any(
            geometry.contains(s.verification.outline, at.real, at.imag) for s in stronger
        )

    def _record(self, candidate: Candidate, found: Verification | None) -> None:
        number, options = candidate.reference, self._options
        if candidate.outline is None:
            self._tried[number] = candidate.score
        if not found:
            return
        clear = found.correlation > options.clear_correlation
        clear |= number in self._views and found.detail > 2 * options.naming_detail
        if found.margin(options) >= 1:
            self._accepted[number] = _Accepted(found, _RIVAL_SHARES[clear] * candidate.score)
            self._near.pop(number, None)
        elif found.detail >= options.near_detail or clear:
            self._near[number] = found

    @property
    def settled(self) -> bool:
        """Whether the main painting is all that was asked for, and must be among those found."""
        x, y = self._photo.width / 2, self._photo.height / 2
        outlines = (
            geometry.with_plinth(each.verification.outline)
            if n in self._views
            else each.verification.outline
            for n, each in self._accepted.items()
        )
        return self._find == "main" and any(geometry.contains(each, x, y) for each in outlines)

    @property
    def unrivalled(self) -> bool:
        """Whether the true work would have been noticed, were any match only a variant of it."""
        return all(
            each.rival_score >= self._options.rival_votes and not self._rivals(number)
            for number, each in self._accepted.items()
        )

    def explains(self, outline: Array) -> bool:
        """Whether a painting has been found there."""
        return bool(self._claiming(outline))

    def _claiming(self, outline: Array) -> list[int]:
        return [
            number
            for number, each in self._accepted.items()
            if geometry.overlap(each.verification.outline, outline) > self._options.same_region
        ]

    def _rivals(self, number: int) -> list[int]:
        """The references of other paintings that claim its region."""
        painting, own = self._searcher.painting, self._accepted[number].verification.outline
        others = self._claiming(own) if len(self._accepted) > 1 else []
        return [other for other in others if painting(other) is not painting(number)]

    def weak_matches(self) -> list[tuple[int, Array]]:
        """The references, with their homographies, that may be variants of the true work."""
        options = self._options
        return [
            (number, found.homography)
            for number, each in self._accepted.items()
            if (found := each.verification).homography is not None
            if found.correlation < options.weak_correlation
            or each.rival_score < 2 * options.rival_votes
        ]

    def located(self) -> list[Located]:
        """Everything found. Paintings that claim one region are compared on equal terms."""
        located = []
        for number, each in self._accepted.items():
            strength = each.verification.detail
            if (rivals := self._rivals(number)) and number in self._views:
                strength = max(strength, self._in_full(number))
            elif rivals:
                own, *others = (
                    (self._searcher.reference(n), self._accepted[n].verification)
                    for n in (number, *rivals)
                )
                strength = strength_among(self._photo, own, others, self._options)
                strength *= math.exp(-_DISCOUNT * each.verification.contradiction.total)
            located.append(Located(number, each.verification, strength))
        return located + [Located(n, found, found.detail) for n, found in self._near.items()]

    def _in_full(self, number: int) -> float:
        """All the detail that a view of an object shares, and not just enough to name it."""
        candidate, reference = self._views[number][0], self._searcher.reference(number)
        thorough = replace(self._options, ample_detail=math.inf)
        found = verify_multiview(self._photo, candidate, reference, (), thorough)
        return found.detail if found else 0
