"""What visitors may know about a painting."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Painting:
    """The public view of a painting: the only form in which collections and bundles hold it."""

    id: str
    title: str = ""
    artist: str = ""
    date: str = ""
    medium: str = ""
    room: str = ""
    description: str = ""
    link: str = ""
    credit: str = ""
    rights: str = ""
    show_from: str | None = None
    """The first day on view, as YYYY-MM-DD."""
    show_until: str | None = None
    """The last day on view, as YYYY-MM-DD."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """The extra fields that the operator has named as public."""
    translations: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Language tag, then field name, then text."""
    picture: str | None = None
    """The key of the reference on the card, or None where no picture may be shown."""

    def on_view(self, day: str) -> bool:
        """Whether the show dates include `day`, given as YYYY-MM-DD."""
        return (self.show_from or day) <= day <= (self.show_until or day)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, from which `Painting(**data)` makes the same painting."""
        return dict(vars(self))
