"""Read a work's size from the way that catalogues write it."""

import re
import unicodedata

CLOSE_UPS_FROM = 1.5
"""Metres on the longest side, above which visitors photograph parts of a work."""

_METRES = {
    r"mm|millimet\w*": 0.001,
    r"cms?|centimet\w*|zentimeter|см": 0.01,
    r"m|met(?:er|re|r[oi])s?|mètres?": 1,
    r"in|ins|inch(?:es)?|\"|''|”|′′": 0.0254,
    r"ft|feet|foot|'|’|′": 0.3048,
}
_UNIT = rf"(?:{'|'.join(_METRES)})(?![a-wyz])"
_NUMBER = r"(?:\d+[ -])?\d+/\d+|\d+(?:[.,]\d+)*"
_BY = r"\s*(?:\([a-z]+\)|[hwdlb]\b\.?)?\s*(?:x|×|\*|by)\s*(?:[a-z]+\b[.:]?\s*)?"
_NUMBERS = rf"(?<![\d/.,])(?:{_NUMBER})(?:{_BY}(?:{_NUMBER})){{0,3}}"
_UNIT_LAST = re.compile(rf"(?P<numbers>{_NUMBERS})[ (]*(?P<unit>{_UNIT})")
_UNIT_FIRST = re.compile(rf"\b(?P<unit>mm|cm|m)\b[.:)]?\s*(?P<numbers>{_NUMBERS})")
_INCHES_AFTER = re.compile(rf"\.?\s*({_NUMBER})\s*(?:in|\"|''|”|′′)")
_MAX_TEXT = 1000


def longest_side(dimensions: str) -> float | None:
    """In metres, from such as "162 x 130 cm", "m 2,1 x 1,4" or "63 3/4 x 51 in.".

    None if no length is given with a unit. Of several sizes, such as with and without the frame,
    the largest counts.
    """
    spaced = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", dimensions[:_MAX_TEXT])
    text = " ".join(unicodedata.normalize("NFKC", spaced).replace("\u2044", "/").lower().split())
    text = re.sub(r"\b(\d) (\d{3})\b(?!/)", r"\1\2", text)  # 1 620 mm
    lengths = []
    for size in list(_UNIT_LAST.finditer(text)) or _UNIT_FIRST.finditer(text):
        unit = next(m for names, m in _METRES.items() if re.fullmatch(names, size["unit"]))
        inches = _INCHES_AFTER.match(text, size.end()) if unit == 0.3048 else None
        extra = 0.0254 * _value(inches[1], 0.0254) if inches else 0
        lengths += [_value(n, unit) * unit + extra for n in re.findall(_NUMBER, size["numbers"])]
    return max(lengths, default=None)


def _value(number: str, unit: float) -> float:
    if "/" in number:
        *whole, above, below = map(float, re.split(r"[ /-]", number))
        return sum(whole) + above / max(below, 1)
    *groups, last = re.split(r"[.,]", number)
    # "1,620 mm" and "1.620 mm" are thousands; "1,620 m" is not.
    decimal = bool(groups) and not (len(last) == 3 and unit == 0.001)
    return float("".join(groups) + "." * decimal + last)
