"""The methods that `lab compare` runs, and how each is built on a set of references."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from artglance import orb
from artglance.arrays import Image
from artglance.collection import Collection, Entry
from artglance.features import descriptor
from artglance.features.descriptor import Weighting
from artglance.features.local import Features
from artglance.formats.collection import to_arrays
from artglance.imaging.photo import Photo
from artglance.index.vocabulary import Vocabulary, train_bag_of_words
from artglance.methods import DEFAULT_METHOD
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.reference import Reference
from artglance.timing import Stopwatch
from artglance_server.errors import InvalidError
from artglance_server.lab import Picture, Track, classic, untracked
from artglance_server.lab.classic import Describe, Ranking, RootSiftWords
from artglance_server.lab.operators import Operator, weighted_by

_FILINGS = {"flat": 0, "k1": 1, "k2": 2}
_NEEDING = {"brisk": ("BRISK", "BRISK"), "surf": ("SURF", "SURF"), "surf-brisk": ("SURF", "BRISK")}
"""The keypoints and descriptor of the methods that some builds of OpenCV lack."""


class Ranker(Protocol):
    index_bytes: int

    def rank(self, photo: Photo, watch: Stopwatch) -> Ranking: ...


class Served:
    """A method as the server runs it. It ranks its matches, then its suggestions."""

    def __init__(
        self, method: str, weighting: Weighting, owners: Sequence[str], pictures: Iterator[Image]
    ) -> None:
        self._weighting, empty = weighting, Collection(method)
        held: dict[str, dict[str, Reference | None]] = {owner: {} for owner in owners}
        for number, (owner, picture) in enumerate(zip(owners, pictures, strict=True)):
            with weighted_by(weighting):
                held[owner][str(number)] = empty.method.extract(picture)
        entries = [Entry(Painting(owner), references) for owner, references in held.items()]
        self._collection = empty.updated(entries).maintained().prepare()
        self.index_bytes = sum(array.nbytes for array in to_arrays(self._collection)[1].values())

    def rank(self, photo: Photo, watch: Stopwatch) -> Ranking:
        with weighted_by(self._weighting):
            result = Recognizer(self._collection).recognize(photo)
        watch.seconds.update({stage: ms / 1000 for stage, ms in result.timings_ms.items()})
        ids = [m.painting.id for m in result.matches] + [s.painting.id for s in result.suggestions]
        numbers = [int(self._collection.reference_keys(each)[0]) for each in ids]
        return Ranking(numbers, bool(result.matches))


class Lineup:
    """Builds each method on request. The bags share their features and their vocabularies."""

    def __init__(
        self,
        references: Sequence[Picture],
        track: Track = untracked,
        evolved: Operator | None = None,
    ) -> None:
        self.owners = [reference.painting_id for reference in references]
        self._references, self._track = references, track
        self._vocabularies: dict[int, Vocabulary] = {}
        self.builders: dict[str, Callable[[], Ranker]] = {
            "sift": partial(self._direct, classic.sift),
            "orb-500": partial(self._direct, classic.orb_features(500)),
            "orb-1000": partial(self._direct, classic.orb_features(1000)),
        }
        self.absent: dict[str, str] = {}
        """What OpenCV lacks, for each method that cannot run."""
        for name, needs in _NEEDING.items():
            parts = [classic.optional_detector(part) for part in needs]
            if all(parts):
                self.builders[name] = partial(self._direct, classic.strongest(*parts))
            else:
                self.absent[name] = needs[parts.index(None)]
        for thousands in (10, 100):
            for filing, parents in _FILINGS.items():
                build = partial(self._bag, 1000 * thousands, parents)
                self.builders[f"bag-{thousands}k-{filing}"] = build
        self.builders["rootsift-words"] = lambda: RootSiftWords(self._described(classic.root_sift))
        for name in ("orb", DEFAULT_METHOD):
            self.builders[name] = partial(self._served, name, descriptor.root_magnitude)
        if evolved:
            self.builders["evolved"] = partial(self._served, DEFAULT_METHOD, evolved)

    def chosen(self, names: Sequence[str]) -> list[str]:
        """Those of `names` that can run here; with no names, all that can."""
        if unknown := [name for name in names if name not in {*self.builders, *self.absent}]:
            known = ", ".join([*self.builders, *self.absent])
            raise InvalidError(f"There is no method {unknown[0]!r}. Choose from {known}.")
        return [name for name in self.builders if not names or name in names]

    def _pictures(self) -> Iterator[Image]:
        for reference in self._track(self._references, len(self._references), "Indexing"):
            yield reference.pixels()

    def _described(self, describe: Describe) -> list[Features]:
        found = [orb.as_features(*describe(orb.reference_grey(each))) for each in self._pictures()]
        if not any(map(len, found)):
            raise InvalidError("No reference has any detail to match. Add real pictures first.")
        return found

    def _served(self, method: str, weighting: Weighting) -> Ranker:
        return Served(method, weighting, self.owners, self._pictures())

    def _direct(self, describe: Describe) -> Ranker:
        return classic.Direct(describe, self._described(describe))

    @cached_property
    def _orb_features(self) -> list[Features]:
        return self._described(classic.orb_features(orb.REFERENCE_FEATURES))

    def _bag(self, size: int, parents: int) -> Ranker:
        found = self._orb_features
        if size not in self._vocabularies:
            codes = np.concatenate([known.codes for known in found])
            self._vocabularies[size] = train_bag_of_words(
                codes, min(size, orb.vocabulary_size(len(codes)))
            )
        filing = self._track(found, len(found), "Filing")
        return classic.OrbBag(self._vocabularies[size], parents, filing)
