"""Learn a field from the paintings that have it, by HMAX features and a support vector machine."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from artglance.arrays import Array, Image
from artglance.imaging.decode import decode_image
from artglance.imaging.resize import to_grey
from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.lab import Track, hmax, untracked
from artglance_server.store import Store
from artglance_server.store.records import Record

FOLDS = 5
MIN_EXAMPLES = FOLDS  # of a category, so that every fold tests it
_STRICTNESS = 10  # the SVM's C; lower forgives more mislabelled examples and fits less closely

_BUILT_IN = ("artist", "date", "medium", "room")


class Validation:
    """What the classifier said of each example while that example was held back."""

    def __init__(self, labels: Array, guesses: Array) -> None:
        self.labels, self.guesses = labels, guesses
        self.accuracy = float(np.mean(labels == guesses))
        self.chance = 1 / len(set(labels))
        self.commonest = max(Counter(labels).values()) / len(labels)
        """The accuracy of always naming the largest category."""

    def record_of(self, guess: str) -> str:
        """How often this guess was right, such as "8 of 10"."""
        truths = self.labels[self.guesses == guess]
        return f"{np.sum(truths == guess)} of {len(truths)}"


class Classifier:
    def __init__(
        self,
        pictures: Sequence[Image],
        labels: Sequence[str],
        threads: int = 1,
        track: Track = untracked,
    ) -> None:
        """`pictures` are grey. About 150 pixels a side is all that is used."""
        self._labels, self._threads, self._track = np.array(labels), threads, track
        self._banks = hmax.learn_filters(pictures)
        features = self._describe(pictures, "Learning")
        self._mean = features.mean(axis=0)
        self._spread = self._excess(features).std(axis=0) + 1e-6
        self._centre = features.mean(axis=0)
        self._examples = self._standardize(features)
        self._kernel = self._likeness(self._examples)
        self._svm = OneVsRestClassifier(SVC(kernel="precomputed", C=_STRICTNESS))

    def validate(self) -> Validation:
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
        guesses = cross_val_predict(self._svm, self._kernel, self._labels, cv=folds)
        return Validation(self._labels, guesses)

    def predict(self, pictures: Sequence[Image]) -> list[str]:
        features = self._standardize(self._excess(self._describe(pictures, "Suggesting")))
        self._svm.fit(self._kernel, self._labels)
        return list(self._svm.predict(self._likeness(features)).tolist())

    def _describe(self, pictures: Sequence[Image], stage: str) -> Array:
        features = np.empty((len(pictures), hmax.FILTERS * len(hmax.REACHES)), np.float32)
        with ThreadPoolExecutor(self._threads) as pool:
            described = pool.map(partial(hmax.describe, banks=self._banks), pictures)
            for row, values in enumerate(self._track(described, len(pictures), stage)):
                features[row] = values
        return features

    # These two work in place: the features of 10,000 paintings take 650 MB.

    def _excess(self, features: Array) -> Array:
        """Only a response above the usual says that a shape is there."""
        features -= self._mean
        return features.clip(0, out=features)

    def _standardize(self, features: Array) -> Array:
        features -= self._centre
        features /= self._spread
        features /= np.sqrt(np.einsum("ij,ij->i", features, features))[:, None] + 1e-6
        return features

    def _likeness(self, features: Array) -> Array:
        """The Gaussian kernel between unit vectors and the examples."""
        kernel: Array = np.exp(features @ self._examples.T - 1)
        return kernel


def usable_examples(labels: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The labels to learn from, each in its commonest spelling, and the categories too small."""
    spelling: dict[str, str] = {}
    for label, _ in Counter(labels.values()).most_common():
        spelling.setdefault(fold(label), label)
    merged = {name: spelling[fold(label)] for name, label in labels.items()}
    small = {label for label, count in Counter(merged.values()).items() if count < MIN_EXAMPLES}
    return {name: label for name, label in merged.items() if label not in small}, sorted(small)


class Field:
    """A built-in or extra field, whatever case it is spelt in."""

    def __init__(self, name: str, records: Sequence[Record]) -> None:
        extras = sorted({extra for record in records for extra in record.fields.extra})
        spellings = [each for each in (*_BUILT_IN, *extras) if fold(each) == fold(name.strip())]
        if not spellings:
            raise InvalidError(
                f"No painting has a field {name!r}. Fill it in for some, or choose another with "
                f"--field: {', '.join([*_BUILT_IN, *extras[:40]])}."
            )
        self.name, self._spellings = spellings[0], spellings
        self.marker = f"{self.name} (suggested)"
        """The extra field that records what was applied, so that it is never learned from."""

    def value(self, record: Record) -> str:
        values = dict(record.fields) if self.name in _BUILT_IN else record.fields.extra
        return next(filter(None, map(values.get, self._spellings)), "")

    def examples(self, records: Sequence[Record]) -> dict[str, str]:
        """The values that people gave, by painting id."""
        return {
            record.id: value
            for record in records
            if (value := self.value(record)) and value != record.fields.extra.get(self.marker)
        }

    def apply(self, store: Store, suggestions: Mapping[str, str]) -> int:
        """Fill in those that are still blank, in one revision. Returns how many."""
        written = 0
        with store.write() as writer:
            for painting_id, value in suggestions.items():
                record = writer.get(painting_id)
                if record and not self.value(record):
                    extra = {**record.fields.extra, self.marker: value}
                    values: dict[str, object] = {"extra": extra}
                    (values if self.name in _BUILT_IN else extra)[self.name] = value
                    written += writer.update_record(record, values)
        return written


def card_pictures(store: Store, records: Sequence[Record]) -> list[Image]:
    """Each painting's thumbnail, in grey."""
    return [to_grey(decode_image(store.thumbnail(r.cover_reference))) for r in records]
