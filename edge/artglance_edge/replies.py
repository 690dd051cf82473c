"""Results as the server's API shapes them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from artglance.results import Result


def reply(result: Result, languages: Sequence[str]) -> dict[str, Any]:
    fields = result.to_dict()
    for name in ("matches", "suggestions"):
        for entry, found in zip(fields[name], getattr(result, name), strict=True):
            entry["painting"] = found.painting.describe(languages)
    return fields
