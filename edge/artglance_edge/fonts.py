"""Choose a font that has a text's letters, and break the text to fit a box."""

import logging
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from PIL import ImageFont
from PIL.ImageFont import FreeTypeFont

from artglance_edge.errors import CardError

log = logging.getLogger(__name__)

# Pillow looks for a bare name in the system's font folders.
_SYSTEM_FONTS = (
    "/system/fonts/Roboto-Regular.ttf",
    "DejaVuSans.ttf",
    "NotoSans-Regular.ttf",
    "LiberationSans-Regular.ttf",
    "Arial Unicode.ttf",
    "NotoSansCJK-Regular.ttc",
    "/system/fonts/NotoSansCJK-Regular.ttc",
)
_MOST_LETTERS = 400  # more than any card holds
_NO_SUCH_LETTER = "\U0010ffff"


class Fonts:
    def __init__(self, own: Sequence[Path | str] = ()) -> None:
        """`own` fonts are tried first, then the system's."""
        self._fonts = [*map(_open, own), *_installed(_SYSTEM_FONTS)]
        if not self._fonts:
            raise CardError("No font was found. Install DejaVu Sans, or set ARTGLANCE_FONT to one.")

    def fit(
        self, text: str, sizes: range, width: int, height: int
    ) -> tuple[FreeTypeFont, list[str]]:
        """The font, at the first of `sizes` at which all the lines fit; else cut at the last."""
        letters = unicodedata.normalize("NFC", text[:_MOST_LETTERS])
        text = "".join(c for c in " ".join(letters.split()) if unicodedata.category(c) != "Cc")
        best = self._covering(text)
        for size in sizes:
            font, most = best.font_variant(size=size), height // line_height(size)
            whole_words = size == sizes[-1] or all(
                font.getlength(word) <= width or _breaks_anywhere(word) for word in text.split()
            )
            if whole_words and len(lines := _wrap(text, font, width, most + 1)) <= most:
                return font, lines
        last = _wrap(lines[most - 1], font, width - round(font.getlength("…")), 1)[0]
        return font, [*lines[: most - 1], last + "…"]

    def _covering(self, text: str) -> FreeTypeFont:
        """The first font with all the letters, or else the one that lacks fewest."""
        letters = sorted({letter for letter in text if letter.isalnum()})
        # Noto has a font for each script, named as Unicode names the script's letters.
        scripts = {unicodedata.name(c, "?").split()[0].title() for c in letters}
        noto = (f"NotoSans{script}-Regular.ttf" for script in sorted(scripts))
        tried = []
        for font in chain(self._fonts, _installed(noto)):
            box = bytes(font.getmask(_NO_SUCH_LETTER))
            if not (gaps := [c for c in letters if bytes(font.getmask(c)) == box]):
                return font
            tried.append((gaps, font))
        gaps, font = min(tried, key=lambda each: len(each[0]))
        log.warning("No one font has all of %r, such as %s. Add one with --font.", text, gaps[0])
        return font


def _installed(names: Iterable[str]) -> Iterator[FreeTypeFont]:
    for name in names:
        with suppress(OSError):
            yield ImageFont.truetype(name, 16)


def line_height(size: float) -> int:
    return round(1.25 * size)


def is_right_to_left(text: str) -> bool:
    strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


def _open(path: Path | str) -> FreeTypeFont:
    try:
        return ImageFont.truetype(str(path), 16)
    except OSError:
        raise CardError(f"{path} is not a font. Name a TrueType or OpenType file.") from None


def _breaks_anywhere(word: str) -> bool:
    """Whether it is in a script that is written without spaces, such as Chinese or Thai."""
    return any(unicodedata.east_asian_width(c) == "W" or "\u0e00" <= c <= "\u109f" for c in word)


def _wrap(text: str, font: FreeTypeFont, width: int, most: int) -> list[str]:
    lines: list[str] = []
    while text and len(lines) < most:
        ends = range(1, len(text) + 1)
        end = max(1, bisect_right(ends, width, key=lambda n: round(font.getlength(text[:n]))))
        if end < len(text):
            start = text.rfind(" ", 0, end + 1)
            if start > 0 and not _breaks_anywhere(text[start:end]):
                end = start
            while end > 1 and unicodedata.category(text[end]).startswith("M"):
                end -= 1  # a mark stays with its letter
        lines.append(text[:end].rstrip())
        text = text[end:].lstrip()
    return lines
