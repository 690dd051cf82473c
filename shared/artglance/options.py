"""The thresholds of recognition, stage by stage, with what each trades.

What shapes the stored features is not here: it stays beside its code, under the method's version.
"""

from dataclasses import dataclass
from typing import Literal

Find = Literal["main", "all"]
Pass = tuple[int, int]
"""A query pass: its size, as the side in pixels of a square of that area, and its most features."""
Probes = tuple[int, int, int]
"""For each feature: the neighbours that vote, the coarse words searched, and the words searched."""


@dataclass(frozen=True, kw_only=True)
class QueryOptions:
    """How closely a photo is looked at. More of anything finds more, and slows "unknown"."""

    first_pass: Pass = (96, 76)
    """The middle of the photo. It settles most photos, so it sets the usual time."""
    first_pass_all: Pass = (132, 140)
    """The whole photo, in its place when all paintings are asked for."""
    whole_pass: Pass = (248, 420)
    """The whole photo, for smaller, oblique or partly hidden paintings."""
    dense_quads: int = 2
    """How many frame-like outlines get a grid of dense features, for blur and distance."""
    quad_pass: Pass = (132, 170)
    """One such outline, straightened, for steep angles."""
    straightened_quads: int = 2
    """How many get that pass."""
    straightened_quads_all: int = 5
    """The same when all paintings are asked for."""
    last_pass: Pass = (320, 560)
    """The whole photo with its contrast evened out, for glare, gloom and crowds."""
    last_pass_all: Pass = (380, 760)
    """The same when all paintings are asked for."""
    tall_pass: Pass = (330, 420)
    """Then once more, stretched in height, for paintings hung high."""
    close_up_passes: tuple[Pass, ...] = ((66, 90), (96, 150), (135, 250))
    """The whole photo, small, as it would lie in a work. Only if some work has close-ups."""
    round_passes: tuple[Pass, ...] = ((320, 700), (450, 1200))
    """The middle of the photo, finely. Only if some work is in the round."""
    turned_pass: Pass = (360, 700)
    """Then once more, at half the width, for a surface that its reference saw from the side."""


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """Which references become candidates."""

    first_probes: Probes = (3, 3, 4)
    """For the first pass. More finds more true neighbours, and is slower."""
    probes: Probes = (5, 6, 16)
    """For the later ones."""
    min_score: float = 20
    """The least weight of agreeing votes worth checking against the pixels. Lower is slower."""
    global_distance: int = 815
    """Bits, of 2,048, under which a global descriptor gives a candidate. Higher is slower."""
    expansion_score: float = 50
    """The least weight of votes at which query expansion gives a variant. Lower is slower."""
    close_up_score: float = 12
    """`min_score` as a last resort where works have close-ups, which get few votes."""
    direct_score: float = 8
    """The least weight of votes at which an object's views are matched directly."""
    direct_views: int = 16
    """No further object is added to this many views. More finds more, and slows "unknown"."""


@dataclass(frozen=True, kw_only=True)
class VerifyOptions:
    """When a candidate counts as being there. Shared detail is defined in photometric.py."""

    patience: int = 2
    """Candidates that may fail after each pass. More finds hidden works, and slows "unknown"."""
    direct_patience: int = 5
    """The same after direct matching, where several views of one object may each add a little."""
    retry_gain: float = 1.3
    """How much a failed candidate's votes must grow to earn another check. Lower is slower."""
    snap_distance: float = 0.06
    """The share of an outline's size by which votes may miss it and yet be snapped to it."""
    naming_detail: float = 1.15
    """The shared detail that names a painting which nothing contradicts. Lower risks more."""
    near_detail: float = 0.8
    """The shared detail that earns a suggestion. Lower suggests more."""
    ample_detail: float = 3
    """The shared detail at which checking stops. Higher is slower, and sharpens confidence."""
    spot_detail: float = 0.75
    """The most that one spot, such as a face, may count. Higher names some portraits wrongly."""
    max_displaced: float = 0.245
    """How far out of place its parts may be. Higher names copies; lower, fewer works in relief."""
    max_altered: float = 0.59
    """How much their detail may differ. Higher names other printings; lower, fewer in a crowd."""
    max_replaced: float = 0.26
    """How much of its middle may be something else. Higher names other works in its frame."""
    max_recolouring: float = 0.05
    """How far its hues may have turned. Higher names variants in other colours."""
    doubt: float = 0.5
    """The contradiction, where 1 rules a work out, that earns a closer look. Lower is slower."""
    object_foot: float = 0.3
    """The share of an object's height that cannot confirm it. Lower lets some plinths do so."""
    object_heart: float = 0.5
    """How well its heart must agree against its surroundings. Lower names whatever replaces it."""
    pooled_detail: float = 0.4
    """The least shared detail at which a view adds to the others. Lower adds up chance."""
    clear_correlation: float = 0.6
    """Above this, a match is hardly a mere variant of the true work. Higher checks more rivals."""
    weak_correlation: float = 0.5
    """Under this, the true work may have had no votes, so the query is expanded."""
    rival_votes: float = 7
    """The least weight of votes at which a rival would have been noticed. Higher is slower."""
    same_region: float = 0.5
    """The share of the smaller outline inside another at which both claim one region."""


@dataclass(frozen=True, kw_only=True)
class DecisionOptions:
    """What is named, and what is only suggested."""

    look_alike_ratio: float = 0.65
    """A rival with this share of the best's strength cannot be told apart. Lower doubts more."""
    frame_width: float = 0.08
    """Of a work's size: a photo whose centre is this near it is of that work."""
    busy_centre: float = 0.35
    """The share of the centre with detail at which an unknown work is taken to hang there."""


@dataclass(frozen=True, kw_only=True)
class Options(DecisionOptions, VerifyOptions, SearchOptions, QueryOptions):
    """Every stage's thresholds, by name: `Options(patience=4, look_alike_ratio=0.5)`."""
