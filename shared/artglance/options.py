"""The thresholds of recognition, with what each trades."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Find = Literal["main", "all"]


@dataclass(frozen=True)
class Options:
    min_score: float = 20
    """The least weight of agreeing votes worth checking against the pixels. Lower is slower."""
    patience: int = 2
    """Candidates that may fail after each look. More finds hidden works, and slows "unknown"."""
    near_detail: float = 0.9
    """The shared detail (see evidence.py) that earns a suggestion. Lower suggests more."""
    ample_detail: float = 3
    """The shared detail at which checking stops. Higher is slower, and sharpens confidence."""
    look_alike_ratio: float = 0.65
    """A rival with this share of the best's strength cannot be told apart. Lower doubts more."""
    same_region: float = 0.5
    """The share of the smaller outline inside another at which both claim one region."""
