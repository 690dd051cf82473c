"""Every threshold of recognition, with what it trades."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Find = Literal["main", "all"]


@dataclass(frozen=True)
class Options:
    neighbours: int = 5
    """Stored features that each of the photo's votes for. More finds faint matches, and noise."""
    min_score: float = 20
    """The least weight of agreeing matches worth checking against the pixels. Lower is slower."""
    min_correlation: float = 0.5
    """How well the pixels must agree for a match. Lower names more paintings, some wrongly."""
    near_correlation: float = 0.3
    """How well they must agree for a suggestion."""
    look_alike_margin: float = 0.04
    """The lead in correlation that tells two works apart. Higher says "one of these" more."""
    same_region: float = 0.5
    """The share of the smaller outline inside another at which both claim one region."""
