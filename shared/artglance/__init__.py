"""Recognize paintings in photos."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from artglance.collection import Collection
    from artglance.errors import ArtglanceError
    from artglance.options import Options
    from artglance.painting import Painting
    from artglance.recognizer import Recognizer
    from artglance.results import Match, Result, Suggestion

__all__ = [
    "ArtglanceError",
    "Collection",
    "Match",
    "Options",
    "Painting",
    "Recognizer",
    "Result",
    "Suggestion",
]

_HOMES = {"ArtglanceError": "errors", **dict.fromkeys(["Match", "Result", "Suggestion"], "results")}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command which matches nothing does not wait for OpenCV."""
    if name not in __all__:
        raise AttributeError(f"module 'artglance' has no attribute {name!r}")
    return getattr(import_module(f"artglance.{_HOMES.get(name, name.lower())}"), name)
