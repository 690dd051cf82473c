"""How long a server has asked to be left alone."""

import datetime
from collections.abc import Mapping
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str]) -> float:
    """In seconds. A date counts from the reply's own, since this machine's clock may be wrong."""
    asked = headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return float(asked)
    until = _moment(asked)
    now = _moment(headers.get("Date", "")) or datetime.datetime.now(datetime.timezone.utc)
    return max(0.0, (until - now).total_seconds()) if until else 0.0


def _moment(text: str) -> datetime.datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=datetime.timezone.utc)
