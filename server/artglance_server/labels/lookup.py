"""Which paintings a label names, by title, artist or number, and which of several alike."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from artglance.arrays import Array
from artglance.painting import Painting
from artglance_server.labels.parse import LabelText, Mention
from artglance_server.search.index import Admits, WordIndex, best_ids
from artglance_server.search.postings import Kind, Segment
from artglance_server.search.tokens import edits_allowed, words_of

_CANDIDATES = 60  # paintings from the index that are compared with the label in full
_MAX_TERMS = 60
_SAME_WORD = 0.7  # the share of a word's letters that must be read right
_SAME_RUN = 0.8  # likewise for a run of words, spaces aside
_EXPLAINED = 0.65  # of a phrase: "Lazzaro Baldi" says nothing for Lazzaro Bastiani
_RIVAL = 0.7  # of the best score: below it, the label speaks of another work
_MENTION_SCORES = {Mention.NONE: 0, Mention.PERHAPS: 1, Mention.LIKELY: 12, Mention.SURE: 30}

_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")

_NUMERAL = re.compile(r"\d|\b[ivx]+\b| \w$")  # No. 2, Study III, Composition B


class Fit(NamedTuple):
    """How well a label fits one field of a painting."""

    letters: float
    share: float

    @property
    def score(self) -> float:
        return self.letters * (1 + self.share) / 2


def name_paintings(
    label: LabelText, index: WordIndex, admits: Admits, paintings: Mapping[str, Painting]
) -> dict[str, float]:
    """The ids of the paintings that the label may be about, each with its score."""
    scored = [(segment, _votes(label, segment) * mask) for segment, mask in index.segments(admits)]
    candidates = (paintings[each] for each in best_ids(scored, _CANDIDATES) if each in paintings)
    scores = {painting.id: score(label, painting) for painting in candidates}
    least = _RIVAL * max(scores.values(), default=0)
    return {each: value for each, value in scores.items() if value > 0 and value >= least}


def score(label: LabelText, painting: Painting) -> float:
    """About the number of letters that agree, or 0 if chance could explain them."""
    title = _best_fit(label, versions_of(painting, "title"))
    artist = _best_fit(label, [_without_life(name) for name in versions_of(painting, "artist")])
    mention = label.mention(painting.id)
    telling = (
        mention >= Mention.LIKELY
        or (title.letters >= 4 and title.share >= 0.8)
        or (title.letters >= 8 and title.share >= 0.5)
        or title.letters >= 16
        # Labels often give just the name that an artist is known by.
        or (artist.letters >= 4 and artist.share >= 0.8)
        or (artist.letters >= 5 and artist.share >= 0.4)
        or artist.letters >= 7
    )
    return title.score + artist.score + _MENTION_SCORES[mention] if telling else 0


def versions_of(painting: Painting, field: str) -> list[str]:
    """A field's text in each language that has it."""
    versions = [vars(painting), *painting.translations.values()]
    return [version[field] for version in versions if version.get(field)]


def _best_fit(label: LabelText, versions: list[str]) -> Fit:
    return max((_fit(label, text) for text in versions), default=Fit(0, 0))


def _fit(label: LabelText, field: str) -> Fit:
    words = words_of(field)
    run = "".join(words)
    if not run:
        return Fit(0, 0)
    seen = dict.fromkeys(words, 0.0)
    in_runs = 0.0
    for phrase in label.phrases:
        said = "".join(phrase)
        alike = [pair for word in phrase if (pair := _likest(word, words))]
        if sum(len(word) * likeness for word, likeness in alike) >= _EXPLAINED * len(said):
            for word, likeness in alike:  # in any order: "Monet, Claude"
                seen[word] = max(seen[word], likeness)
        # Spaces are often lost or added, and a full title may stand in a longer sentence.
        shorter = min(len(said), len(run))
        if shorter >= 8 and (len(words) > 1 or len(run) >= _EXPLAINED * len(said)):
            likeness = fuzz.partial_ratio(said, run) / 100
            if likeness >= (_SAME_RUN if shorter >= 12 else 0.88):
                in_runs = max(in_runs, shorter * likeness * min(1, 0.5 + len(run) / len(said) / 2))
        elif said == run:
            in_runs = len(run)
    letters = max(in_runs, sum(len(word) * seen[word] for word in words))
    return Fit(letters, letters / len(run))


def _likest(word: str, words: list[str]) -> tuple[str, float] | None:
    least = 1 if len(word) < 4 or word.isdigit() else _SAME_WORD
    best = process.extractOne(
        word, words, scorer=Levenshtein.normalized_similarity, score_cutoff=least
    )
    return best and (best[0], best[1])


def _votes(label: LabelText, segment: Segment) -> Array:
    """For each row, a rough score: enough to shortlist."""
    terms = dict.fromkeys(word for phrase in label.phrases for word in phrase)
    lookups = [(term, False) for term in list(terms)[:_MAX_TERMS]]
    lookups += [(part, True) for term, _ in lookups for part in _run_together(term, segment)]
    lookups += [("".join(phrase), True) for phrase in label.phrases if len(phrase) > 1]
    votes = np.zeros(len(segment.ids), np.float32)
    for term, exact in lookups:
        hits = segment.hits(term, exact=exact)
        named = (hits.kinds == Kind.TITLE) | (hits.kinds == Kind.ARTIST)
        votes[hits.rows[named]] += (hits.likeness * len(term) * (0.25 + hits.shares))[named]
    for number, spellings in label.numbers.items():
        hits = segment.hits(number, exact=True)
        votes[hits.rows[hits.kinds == Kind.WHOLE_ID]] += 1000 if spellings else 1
    return votes


def _run_together(term: str, segment: Segment) -> set[str]:
    """The catalogue's words inside a word that it lacks."""
    if len(term) < 8 or segment.has_word(term):
        return set()
    parts = (term[start : start + size] for start in range(len(term)) for size in range(4, 13))
    return {part for part in parts if len(part) >= 4 and segment.has_word(part)}


def _without_life(artist: str) -> str:
    """Without "(Venice 1518 - 1594)", which many artists share a part of."""
    return _BRACKETS.sub(lambda found: "" if re.search(r"\d", found[0]) else found[0], artist)


def tells_apart(label: LabelText, painting: Painting, rivals: Sequence[Painting]) -> bool:
    """The label says something true of it and not of each rival, and never the reverse."""
    # The paintings look the same, so doubt means no.
    said = _marks(label.lines)
    # "Blue No. 3" may be a work that the catalogue lacks. It is not "Blue No. 1".
    in_series = any(
        all(mark in said for mark in _marks([title]) if _NUMERAL.search(mark))
        for title in versions_of(painting, "title") or [""]
    )
    return (in_series or _has_number(label, painting)) and all(
        _favours(label, painting, rival) and not _favours(label, rival, painting)
        for rival in rivals
    )


def _favours(label: LabelText, painting: Painting, rival: Painting) -> bool:
    if _has_number(label, painting):
        return True
    said, theirs = _marks(label.lines), _marks(_texts(rival))
    for mark in _marks(_texts(painting)) - theirs:
        # One stroke tells II from III, so only plain words may be misread at all.
        edits = 0 if " " in mark or _NUMERAL.search(mark) else edits_allowed(mark)
        for reading in said:
            distance = Levenshtein.distance(mark, reading)
            if distance <= edits and all(
                Levenshtein.distance(other, reading) > 2 * distance for other in theirs
            ):
                return True
    return False


def _has_number(label: LabelText, painting: Painting) -> bool:
    return label.mention(painting.id) is Mention.SURE


def _texts(painting: Painting) -> list[str]:
    return [text for name in ("title", "artist", "date") for text in versions_of(painting, name)]


def _marks(texts: Sequence[str]) -> set[str]:
    """Long words, and short ones with a neighbour: the 2 of "No. 2", and not of "Room 2"."""
    marks = set()
    for words in map(words_of, texts):
        marks |= {word for word in words if len(word) >= 4}
        marks |= {f"{a} {b}" for a, b in pairwise(words) if min(len(a), len(b)) < 4}
    return marks
