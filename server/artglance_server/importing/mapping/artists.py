"""Make one artist field from a collection system's parallel, pipe-joined columns."""

import re
from dataclasses import dataclass

_NOT_A_MAKER = re.compile(r"sitter|subject|dedicatee|patron|former|previous|owner|donor", re.I)
_ROLE_STEMS = {"issu": "publ", "writ": "auth", "afte": "arti", "attr": "arti", "abou": "subj"}


@dataclass
class _Maker:
    name: str
    role: str
    born: float
    prefix: str = ""
    suffix: str = ""

    def __str__(self) -> str:
        gap = "" if self.suffix.startswith(",") else " "
        return f"{self.prefix} {self.name}{gap}{self.suffix}".strip()


def _split(text: str) -> list[str]:
    return [part.strip().replace(r"\|", "|") for part in re.split(r"(?<!\\)\|", text)]


def _beside(text: str, count: int) -> list[str]:
    parts = _split(text)
    return parts if len(parts) == count else [""] * count


def artist_line(
    names: str, prefixes: str = "", suffixes: str = "", roles: str = "", born: str = ""
) -> tuple[str, bool]:
    """The line, and whether it is certain whom each prefix and suffix belongs to."""
    if not (prefixes or suffixes or "|" in names):
        return names, True
    count = len(_split(names))
    makers = [
        _Maker(name, role.lower(), int(year) if year.isdecimal() else float("inf"), prefix, suffix)
        for name, role, year, prefix, suffix in zip(
            *(_beside(text, count) for text in (names, roles, born, prefixes, suffixes)),
            strict=True,
        )
    ]
    # Some exports drop the empty entries, which leaves fewer prefixes than names.
    certain = True
    if len(_split(prefixes)) != count:
        for prefix in filter(None, _split(prefixes)):
            certain &= _place_prefix(prefix, makers)
    if len(_split(suffixes)) != count:
        # One that starts with a comma is a publisher's town, which is left out.
        for suffix in _split(suffixes):
            if suffix and not suffix.startswith(","):
                makers[0].suffix, certain = f"{makers[0].suffix} {suffix}".strip(), False
    named = [maker for maker in makers if maker.name]
    shown = [maker for maker in named if not _NOT_A_MAKER.search(maker.role)] or named
    return "; ".join(dict.fromkeys(map(str, shown))), certain


def _place_prefix(prefix: str, makers: list[_Maker]) -> bool:
    """Give "Published by" to the publisher, and "After" to the artist who came first."""
    free = [maker for maker in makers if not maker.prefix]
    stems = [_ROLE_STEMS.get(word[:4], word[:4]) for word in re.findall(r"\w{4,}", prefix.lower())]
    if "desi" in stems and not any("desi" in maker.role for maker in free):
        stems.append("arch")
    fitting = [maker for maker in free if maker.role[:4] in stems]
    fitting = fitting or [maker for maker in free if maker.role == "artist"] or free
    if "after" in prefix.lower():
        fitting.sort(key=lambda maker: maker.born)
    if fitting:
        fitting[0].prefix = prefix
    return len(fitting) == 1
