"""Recognize paintings offline on smart glasses and other small devices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from artglance_edge.card import draw_card
    from artglance_edge.fonts import Fonts
    from artglance_edge.frames import Frame
    from artglance_edge.glasses import Event, Glasses
    from artglance_edge.live import LiveOptions
    from artglance_edge.sync_client import sync

__all__ = ["Event", "Fonts", "Frame", "Glasses", "LiveOptions", "draw_card", "sync"]

_HOMES = {
    "Event": "glasses",
    "Fonts": "fonts",
    "Frame": "frames",
    "Glasses": "glasses",
    "LiveOptions": "live",
    "draw_card": "card",
    "sync": "sync_client",
}


def __getattr__(name: str) -> Any:
    """Import on first use: `--help` needs no OpenCV, and a device that never syncs no httpx."""
    if name not in __all__:
        raise AttributeError(f"module 'artglance_edge' has no attribute {name!r}")
    return getattr(import_module(f"artglance_edge.{_HOMES[name]}"), name)
