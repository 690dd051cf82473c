"""Users' text, made safe to compare and to print."""

import re
import unicodedata

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def normal_name(text: str) -> str:
    """An id or room as it is stored. macOS spells accents differently from every keyboard."""
    return unicodedata.normalize("NFC", text.strip().encode(errors="replace").decode())


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROLS.sub(" ", text)
