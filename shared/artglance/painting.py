"""What visitors may know about a painting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from artglance.dimensions import CLOSE_UPS_FROM, longest_side

Shape = Literal["", "flat", "round"]
"""Blank to have it inferred."""
TRANSLATABLE: tuple[str, ...] = (
    "title",
    "artist",
    "date",
    "medium",
    "description",
    "credit",
    "rights",
)
TRANSLATABLE += ("dimensions", "alt_text")
SPOKEN = ("audio", "transcript")
"""Each language has its own, and one is never shown with another language's."""
DETAIL_TEXTS = ("title", "text", *SPOKEN)


def is_on_view(show_from: str | None, show_until: str | None, day: str) -> bool:
    """Whether the show dates include `day`. All three are YYYY-MM-DD; no date is no limit."""
    return (show_from or day) <= day <= (show_until or day)


def needs_close_ups(close_ups: bool | None, dimensions: str) -> bool:
    """What a curator chose or else, for a work that is large, yes."""
    return (longest_side(dimensions) or 0) > CLOSE_UPS_FROM if close_ups is None else close_ups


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
    dimensions: str = ""
    alt_text: str = ""
    audio: str = ""
    """The name of its recording. Those in other languages are among the translations."""
    transcript: str = ""
    details: Sequence[Mapping[str, Any]] = field(default_factory=list)
    """Its marked parts. docs/bundle-format.md lists what each holds."""
    number: int | None = None
    """The one on its label."""
    code: str = ""
    """Names it in links. It cannot be guessed, and outlasts a change of id."""
    shape: Shape = ""
    close_ups: bool | None = None
    """Whether small parts of it are to be recognized. None goes by `dimensions`."""

    @property
    def needs_close_ups(self) -> bool:
        return needs_close_ups(self.close_ups, self.dimensions)

    def on_view(self, day: str) -> bool:
        return is_on_view(self.show_from, self.show_until, day)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, from which `Painting(**data)` makes the same painting."""
        return dict(vars(self))

    def language_for(self, languages: Sequence[str]) -> str | None:
        """The translation for the first of `languages` that has one."""
        return _language_for(self.translations, languages)

    def recordings(self) -> set[str]:
        """The names of all its recordings, and of its details'."""
        return recordings_in(vars(self))

    def in_language(self, languages: Sequence[str]) -> Painting:
        """With its texts translated, as far as they have been."""
        language = self.language_for(languages)
        texts: Mapping[str, Any] = self.translations[language] if language else {}
        known = {name: texts[name] for name in TRANSLATABLE if texts.get(name)}
        return replace(self, **known) if known else self

    def describe(self, languages: Sequence[str] = ()) -> dict[str, Any]:
        """As a reply shows it, on the server and on the edge."""
        card = self.to_dict() | _localized(vars(self), TRANSLATABLE, languages)
        del card["translations"], card["picture"], card["transcript"]
        del card["shape"], card["close_ups"]
        card["languages"] = sorted(self.translations)
        card["details"] = [
            {name: detail[name] for name in ("title", "text", "outline")}
            | _localized(detail, ("title", "text"), languages)
            for detail in self.details
        ]
        return card


def recordings_in(fields: Mapping[str, Any]) -> set[str]:
    parts = (fields, *fields["details"])
    texts = (each for part in parts for each in (part, *part.get("translations", {}).values()))
    return {each["audio"] for each in texts if each.get("audio")}


def _language_for(translations: Mapping[str, Any], languages: Sequence[str]) -> str | None:
    for wanted in (tag.lower() for tag in languages):
        base = wanted.partition("-")[0]
        related = [tag for tag in translations if tag.lower().partition("-")[0] == base]
        if related:
            # The tag itself, then the longest that it narrows, then a sibling.
            return max(sorted(related), key=lambda t: wanted.startswith(t.lower()) * len(t))
    return None


def _localized(
    part: Mapping[str, Any], names: Sequence[str], languages: Sequence[str]
) -> dict[str, Any]:
    """What a painting or a detail has in the visitor's language, and the recording to offer."""
    language = _language_for(part["translations"], languages)
    own = part["translations"][language] if language else {}
    texts = {name: own[name] for name in names if own.get(name)}
    spoken, tag = (own, language) if own.get("audio") else (part, None)
    audio = {"name": spoken["audio"], "transcript": spoken.get("transcript", ""), "language": tag}
    about = {"language": language, "translated": list(texts)}
    return texts | about | {"audio": audio if spoken["audio"] else None}
