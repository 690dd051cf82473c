"""Put photos to a method, and score its answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from artglance.errors import ImageError
from artglance.imaging.encode import encode_jpeg
from artglance.imaging.photo import Photo
from artglance.simulation.photos import CameraConditions, simulate
from artglance.timing import Stopwatch
from artglance_server.errors import InvalidError
from artglance_server.lab import Picture
from artglance_server.lab.baselines import Ranker
from artglance_server.quality.ground_truth import Labelled

_DIFFICULTY = 0.8
_STAGES = ("decode", "features", "search", "verify")
HEADER = ["method", "recall@1", "recall@5", "wrong", *_STAGES, "total ms", "index MB"]


@dataclass(frozen=True)
class Trial:
    read: Callable[[], bytes]
    truth: Labelled


@dataclass(frozen=True)
class Score:
    method: str
    recall_at_1: float
    recall_at_5: float
    wrong: int
    stages_ms: list[float]
    """Medians, like `total_ms`, in the order of HEADER."""
    total_ms: float
    index_bytes: int

    def cells(self) -> list[str]:
        """One for each of HEADER."""
        recalls = [f"{recall:.1%}" for recall in (self.recall_at_1, self.recall_at_5)]
        costs = (*self.stages_ms, self.total_ms, self.index_bytes / 1e6)
        return [self.method, *recalls, str(self.wrong), *(f"{cost:.1f}" for cost in costs)]


def simulated(references: Sequence[Picture], count: int, seed: int) -> list[Trial]:
    """Visitors' photos of the references, each of which has its turn before any has two."""
    rng = np.random.default_rng(seed)
    trials = []
    for number in np.resize(rng.permutation(len(references)), count).tolist():
        conditions = CameraConditions.random(rng, _DIFFICULTY)
        photo = encode_jpeg(simulate(references[number].pixels(), conditions, rng).photo)
        shown = frozenset([references[number].painting_id])
        trials.append(Trial(photo.__bytes__, Labelled(Path(), shown, shown)))
    return trials


def labelled(photos: Sequence[Labelled]) -> list[Trial]:
    """Checks every photo now, so that a bad one does not end a long run."""
    if not any(photo.main for photo in photos):
        raise InvalidError("No photo is labelled with a painting of this catalogue. Check the ids.")
    for photo in photos:
        try:
            Photo(photo.path.read_bytes())
        except ImageError as error:
            raise InvalidError(f"{photo.path}: {error}") from None
    return [Trial(photo.path.read_bytes, photo) for photo in photos]


def score(method: str, ranker: Ranker, owners: Sequence[str], trials: Iterable[Trial]) -> Score:
    """`owners` holds each reference's painting. Some trial must have a `main` painting."""
    hits, wrong, seconds = [], 0, []
    for trial in trials:
        data, watch = trial.read(), Stopwatch()
        start = perf_counter()
        with watch("decode"):
            photo = Photo(data)
        ranking = ranker.rank(photo, watch)
        seconds.append([*(watch.seconds[stage] for stage in _STAGES), perf_counter() - start])
        ids = list(dict.fromkeys(owners[number] for number in ranking.numbers))
        wrong += len(trial.truth.wrong(ids[:1])) if ranking.named else 0
        if trial.truth.main:
            hits.append([not trial.truth.main.isdisjoint(ids[:count]) for count in (1, 5)])
    *stages, total = (1000 * np.median(seconds, axis=0)).tolist()
    first, five = np.mean(hits, axis=0).tolist()
    return Score(method, first, five, wrong, stages, total, ranker.index_bytes)


def draw(scores: Sequence[Score], path: Path) -> None:
    """Accuracy against time, with each method's wrong answers in the legend."""
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    for number, each in enumerate(sorted(scores, key=lambda each: -each.recall_at_1)):
        label = f"{each.method} ({each.wrong} wrong)"
        marker = "osD^vP"[number % 6]
        axes.plot(each.total_ms, 100 * each.recall_at_1, marker, markersize=9, label=label)
    axes.set(xscale="log", xlabel="Median milliseconds a photo", ylabel="Recall at 1 (%)")
    times = [each.total_ms for each in scores]
    axes.set(xlim=(min(times) / 2, max(times) * 2), ylim=(None, 102))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=130)
