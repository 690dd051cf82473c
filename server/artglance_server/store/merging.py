"""The fields of one painting that is made from two."""

from collections.abc import Callable
from typing import Any

from artglance_server.errors import ConflictError
from artglance_server.fields import PaintingFields

# Where both paintings say something, the target wins, except for these: the stricter does.
_STRICTER: dict[str, Callable[[Any, Any], Any]] = {"show_from": max, "show_until": min}


def merged_fields(source: PaintingFields, target: PaintingFields) -> dict[str, Any]:
    """The target's, with its blanks filled. A flag that either has set stays set."""
    merged: dict[str, Any] = _filled(dict(target), dict(source))
    for name, stricter in _STRICTER.items():
        if getattr(source, name) and getattr(target, name):
            merged[name] = stricter(getattr(source, name), getattr(target, name))
    if merged["show_from"] and merged["show_until"] and merged["show_until"] < merged["show_from"]:
        raise ConflictError(
            "One comes on view after the other has gone off. Correct their dates, then merge them."
        )
    return merged


def _filled(own: Any, other: Any) -> Any:
    if isinstance(own, dict) and isinstance(other, dict):
        return {name: _filled(own.get(name), other.get(name)) for name in own | other}
    return own if own or other is None else other
