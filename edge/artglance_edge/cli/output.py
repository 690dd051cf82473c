"""What the command prints."""

import json
import logging
from typing import TYPE_CHECKING, Any

from artglance.text import printable

if TYPE_CHECKING:
    from artglance_edge.sync_client import Report


def print_reply(label: str, fields: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(fields)
    else:
        _say(f"{label}: {_summary(fields)}")


def _summary(fields: dict[str, Any]) -> str:
    def name(painting: dict[str, Any]) -> str:
        return ", ".join(filter(None, (painting["id"], painting["title"], painting["artist"])))

    if fields["matches"]:
        return "; ".join(name(match["painting"]) for match in fields["matches"])
    hint = f" ({fields['hint'].replace('_', ' ')})" if fields["hint"] else ""
    suggested = "; ".join(name(each["painting"]) for each in fields["suggestions"])
    return f"no match{hint}" + (f". Perhaps {suggested}" if suggested else "")


def print_report(report: "Report", as_json: bool) -> None:
    if as_json:
        print_json(vars(report))
        return
    did = {"unchanged": "Up to date", "updated": "Updated", "replaced": "Fetched"}[report.outcome]
    where = f"room {', '.join(report.rooms)}" if report.rooms else "all rooms"
    _say(
        f"{did}: {report.paintings:,} painting{'s' * (report.paintings != 1)}, "
        f"{where}, revision {report.revision} "
        f"({report.received:,} bytes received)."
    )


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)


def _say(text: str) -> None:
    print(printable(text), flush=True)


class PlainFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(record.message)
