"""`--where HEADING=VALUE`: which rows to take."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.importing.listing import squeeze
from artglance_server.importing.mapping.cells import flag_of, nulls_of


def row_filter(
    conditions: Sequence[str], headings: Sequence[str], columns: Sequence[tuple[int, str]]
) -> Callable[[Sequence[str]], bool]:
    """A row must meet every condition, though of several `=` on one column, any one will do."""
    positions = {squeeze(name): at for at, name in columns}
    positions |= {squeeze(heading): at for at, heading in enumerate(headings)}
    wanted: dict[tuple[int, bool], set[str | bool]] = {}
    for condition in conditions:
        found = re.fullmatch(r"(.+?)(!?)==?(.*)", condition, re.S)
        if not found:
            raise InvalidError(
                f"--where {condition!r} is not understood. Write HEADING=VALUE or HEADING!=VALUE."
            )
        if (at := positions.get(squeeze(found[1]))) is None:
            raise InvalidError(
                f"There is no column {found[1].strip()!r} for --where. "
                f"Choose one of: {', '.join(filter(None, headings))}."
            )
        wanted.setdefault((at, not found[2]), set()).add(_meaning(found[3]))

    def meets(cells: Sequence[str]) -> bool:
        return all(
            (_meaning(cells[at] if at < len(cells) else "") in values) == equal
            for (at, equal), values in wanted.items()
        )

    return meets


@lru_cache(maxsize=4096)
def _meaning(text: str) -> str | bool:
    """Case, accents and spacing do not matter, nor how yes, no or a blank is spelled."""
    text = " ".join(text.strip("\"' ").split())
    if text in nulls_of("title"):
        return ""
    flag = flag_of(text)
    return re.sub(r"^(\d+)\.0$", r"\1", fold(text)) if flag is None else flag
