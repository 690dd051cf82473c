"""Paintings as plain data, in the header of a bundle or a delta."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from artglance.errors import FormatError
from artglance.formats.container import Meta
from artglance.painting import DETAIL_TEXTS, Painting

# Stored apart, since release 0.1.0 refuses a painting with a field that it does not know.
_GUIDE: tuple[str, ...] = (
    "dimensions",
    "alt_text",
    "audio",
    "transcript",
    "details",
    "number",
    "code",
)
_GUIDE += ("shape", "close_ups")


def to_meta(paintings: Iterable[Painting]) -> dict[str, Any]:
    plain = [painting.to_dict() for painting in paintings]
    guides = [
        {name: value for name in _GUIDE if (value := each.pop(name)) or value is False}
        for each in plain
    ]
    return {"paintings": plain, "guides": guides} if any(guides) else {"paintings": plain}


def from_meta(meta: Meta) -> list[Painting]:
    """A guide's fields that this release does not know are ignored."""
    guides = meta.get("guides") or [{}] * len(meta["paintings"])
    return [
        Painting(**plain, **{name: guide[name] for name in _GUIDE if name in guide})
        for plain, guide in zip(meta["paintings"], guides, strict=True)
    ]


def check_painting(painting: Painting, keys: Sequence[str]) -> None:
    """A checksum proves only that a file is as it was written, not that it was written well."""
    fields = painting.to_dict()
    translations, extra, details = map(fields.pop, ("translations", "extra", "details"))
    optional = [fields.pop(name) for name in ("show_from", "show_until", "picture")]
    try:
        optional.append(format(fields.pop("number") or 0, "d"))
        optional.append(format(fields.pop("close_ups") or 0, "d"))
        texts = [*keys, *fields.values(), *(value for value in optional if value is not None)]
        texts += _texts_of({"": extra}) + _texts_of(translations)
        for detail in details:
            texts += [detail[name] for name in DETAIL_TEXTS] + _texts_of(detail["translations"])
            for outline in filter(None, (detail["outline"], *detail["places"].values())):
                points = np.array(outline, np.float32).reshape(len(outline), 2)
                if not np.isfinite(points).all():
                    raise ValueError
        "".join(texts).encode()
    except (AttributeError, KeyError, TypeError, ValueError):
        raise FormatError("The bundle is damaged: a painting's fields are not text.") from None


def _texts_of(tables: Mapping[str, Mapping[str, str]]) -> list[str]:
    return [*tables, *(text for each in tables.values() for text in (*each, *each.values()))]
