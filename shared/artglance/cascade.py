"""The default method: look at the photo ever more closely, and stop once sure."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.decision import selection
from artglance.features import descriptor, global_descriptor, query
from artglance.features.extraction import extract_reference
from artglance.features.local import Features
from artglance.features.quads import find_outlines
from artglance.imaging.photo import Photo
from artglance.index import vocabulary
from artglance.index.searcher import Searcher
from artglance.methods import DEFAULT_METHOD, Method
from artglance.options import Find, Options
from artglance.results import Match
from artglance.retrieval.shortlist import Candidate, Shortlist, Votes
from artglance.timing import Stopwatch
from artglance.verification import monochrome
from artglance.verification.queue import Inquiry

# Each look's side and number of features. More of either finds more, and slows "unknown".
_GLANCE = {"main": (0.65, 96, 76), "all": (1, 132, 140)}  # of this central share of the photo
_WHOLE = (248, 420)
_REGION = (132, 170)
_LAST = {"main": (320, 560), "all": (380, 760)}
_FROM_BELOW = (330, 420)
# For each feature: neighbours that get a vote, top words searched, and words searched.
_QUICK_SEARCH, _SEARCH = (3, 3, 4), (5, 4, 8)
_VARIANT_SCORE = 50
_OUTLINES, _LAYOUTS, _GISTS = 12, 2, 3  # the largest outlines used at all, and in those ways
_REGIONS = {"main": 2, "all": 5}


def locate(
    photo: Photo, scope: Searcher, find: Find, options: Options, watch: Stopwatch
) -> list[Match]:
    inquiry = Inquiry(photo, scope, options, find)
    earlier = None
    for seen in watch.each("features", _looks(inquiry)):
        with watch("search"):
            found = scope.neighbours(seen.codes, *(_SEARCH if earlier else _QUICK_SEARCH))
            votes = Votes.cast(seen, found)
            shortlist = Shortlist(votes.joined(earlier.agreeing()) if earlier else votes)
        with watch("verify"):
            inquiry.check(shortlist.candidates(options.min_score))
        if inquiry.settled and (earlier or inquiry.clear):
            break
        earlier = shortlist
    with watch("verify"):
        if not inquiry.settled:
            inquiry.check(_by_gist(inquiry))
        for echo in inquiry.echoes():
            votes = Votes.cast(echo, scope.neighbours(echo.codes, *_SEARCH))
            inquiry.check(Shortlist(votes).candidates(_VARIANT_SCORE))
        return inquiry.matches() + monochrome.plain_matches(photo, scope, _unexplained(inquiry))


def _looks(inquiry: Inquiry) -> Iterator[Features]:
    """From a glance, which settles most photos, to the looks that only hard ones need."""
    photo, find = inquiry.photo, inquiry.find
    yield query.at_middle(photo, *_GLANCE[find])
    yield query.at_whole(photo, *_WHOLE)

    whole = photo.middle()
    inquiry.outlines = [*find_outlines(photo)[:_OUTLINES], whole]
    if outlines := _unexplained(inquiry):
        yield query.at_layouts(photo, outlines[:_LAYOUTS])
    studied = [whole]
    for outline in outlines:
        if not inquiry.explains(outline) and not any(_repeats(outline, each) for each in studied):
            studied.append(outline)
            yield query.at_region(photo, outline, *_REGION)
        if len(studied) > _REGIONS[find]:
            break

    yield query.at_whole(photo, *_LAST[find], even=True)
    if find == "all":  # for paintings hung high, which are seen from below
        yield query.at_whole(photo, *_FROM_BELOW, even=True, tall=1.8)


def _by_gist(inquiry: Inquiry) -> Iterator[Candidate]:
    whole = inquiry.outlines[-1]  # which a work may fill
    if outlines := [o for at, o in enumerate(_unexplained(inquiry)) if at < _GISTS or o is whole]:
        gists, corners = global_descriptor.gists_within(inquiry.photo, outlines)
        tried = set()
        for distance, number, asked in inquiry.scope.nearest_gists(gists):
            if distance < global_descriptor.NEAR and number not in tried:
                tried.add(number)
                yield Candidate(
                    number, global_descriptor.NEAR - distance, Votes.none(), corners[asked]
                )


def _unexplained(inquiry: Inquiry) -> list[Array]:
    """The outlines that could hold a painting which is asked for and not yet named."""
    return [
        outline
        for outline in inquiry.outlines
        if (inquiry.find == "all" or selection.is_central(outline, inquiry.photo))
        and not inquiry.explains(outline)
    ]


def _repeats(outline: Array, larger: Array) -> bool:
    return geometry.shared_area(outline, larger) > 0.55 * geometry.area(larger)


def prepare(scope: Searcher) -> None:
    if scope:
        scope.neighbours(descriptor.describe(np.zeros((16, 16, 1), np.float32)), 1, 1, 1)


METHOD = Method(
    name=DEFAULT_METHOD,
    version=1,
    code_bytes=descriptor.CODE_BYTES,
    extract=extract_reference,
    vocabulary_size=vocabulary.size_for,
    train=vocabulary.Vocabulary.train,
    prepare=prepare,
    locate=locate,
)
