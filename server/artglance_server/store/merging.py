"""The fields of one painting that is made from two."""

from collections.abc import Callable, Mapping
from typing import Any

from artglance_server.errors import ConflictError
from artglance_server.fields import PaintingFields, check_fields

# Where both paintings say something, the target wins, except for these: the stricter does.
_STRICTER: dict[str, Callable[[Any, Any], Any]] = {"show_from": max, "show_until": min}


def merged_fields(source: Mapping[str, Any], target: Mapping[str, Any]) -> PaintingFields:
    """The target's, with its blanks filled. A flag that either has set stays set."""
    merged: dict[str, Any] = _filled(dict(target), dict(source))
    titles = {detail["title"] for detail in target["details"]}
    others = [detail for detail in source["details"] if detail["title"] not in titles]
    merged["details"] = target["details"] + others
    if target["close_ups"] is not None:
        merged["close_ups"] = target["close_ups"]
    for name, stricter in _STRICTER.items():
        if source[name] and target[name]:
            merged[name] = stricter(source[name], target[name])
    if merged["show_from"] and merged["show_until"] and merged["show_until"] < merged["show_from"]:
        raise ConflictError(
            "One comes on view after the other has gone off. Correct their dates, then merge them."
        )
    return check_fields(merged)


def _filled(own: Any, other: Any) -> Any:
    if isinstance(own, dict) and isinstance(other, dict):
        if own.get("audio") and other.get("audio") != own["audio"]:
            other = other | {"transcript": own.get("transcript", "")}  # it is of another recording
        return {name: _filled(own.get(name), other.get(name)) for name in own | other}
    return own if own or other is None else other
