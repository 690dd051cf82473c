"""Calendar days as people and spreadsheets spell them."""

import datetime
import re
from collections.abc import Iterable
from functools import cache

from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.importing.listing import DateOrder

_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
_TIME = re.compile(r"[t, ]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?\d*)?$")
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de)\b")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. 年]+(\d\d?)[-/. 月]+(\d\d?)[.日]?|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def _without_time(text: str) -> str:
    return _TIME.sub("", " ".join(fold(text).split()))


def order_of(texts: Iterable[str]) -> DateOrder | None:
    """The order that a sheet's own dates prove, as 25/03/2027 does."""
    proven: set[DateOrder] = set()
    for text in texts:
        if found := _YEAR_LAST.fullmatch(_without_time(text)):
            if int(found[3]) <= 12 < int(found[1]):
                proven.add("day-first")
            elif int(found[1]) <= 12 < int(found[3]):
                proven.add("month-first")
    return proven.pop() if len(proven) == 1 else None


def read_day(text: str, order: DateOrder | None) -> str:
    """The day as YYYY-MM-DD, or "" for a blank."""
    try:
        return _parse(_without_time(text), order).isoformat() if text else ""
    except (ValueError, OverflowError):
        raise InvalidError(f"{text[:40]!r} is not a day. Write it like 2027-03-25.") from None


def _parse(text: str, order: DateOrder | None) -> datetime.date:
    if found := _YEAR_FIRST.fullmatch(text):
        return datetime.date(*(int(part) for part in found.groups() if part))
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):  # a date cell that lost its format
        return _SPREADSHEET_EPOCH + datetime.timedelta(int(text[:5]))
    if found := _YEAR_LAST.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        if order is None and first != second and max(first, second) <= 12 and found[2] != ".":
            raise InvalidError(
                f"{text!r} could have the day or the month first. "
                "Add --dates day-first or --dates month-first."
            )
        month_first = order == "month-first" or (order is None and second > 12)
        month, day = (first, second) if month_first else (second, first)
        return datetime.date(_year(found[4]), month, day)

    text = _FILLER.sub(" ", text)
    (word,) = re.findall(r"[^\W\d_]+", text)
    (month,) = {
        number
        for name, number in _months().items()
        if word.startswith(name) or (len(word) >= 3 and name.startswith(word))
    }
    one, other = re.findall(r"\d+", text)
    in_month, year = (other, one) if len(one) == 4 else (one, other)
    return datetime.date(_year(year), month, int(in_month))


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {"mrz": 3} | {  # as German spreadsheets shorten März
        fold(name).rstrip("."): number
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }


def _year(digits: str) -> int:
    return datetime.datetime.strptime(digits, "%Y" if len(digits) == 4 else "%y").year
