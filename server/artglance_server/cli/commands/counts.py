"""`artglance counts`."""

import datetime
import sys
from typing import Annotated

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, AsJson, Data, day_option
from artglance_server.cli.output import console, print_json, print_table


def counts(
    data: Data = DEFAULT_DATA,
    first: Annotated[datetime.datetime | None, day_option("--from", "Default: 30 days.")] = None,
    last: Annotated[datetime.datetime | None, day_option("--to", "Default: today.")] = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print a row for each day, room and painting.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show how often each painting was recognized, and the totals by room."""
    from artglance_server.reports import counts_csv
    from artglance_server.store.counts import Period

    period = Period.of(first and first.date(), last and last.date())
    with open_store(data) as store:
        if as_csv:
            sys.stdout.buffer.write(counts_csv(store, period))
            return
        summary = store.counts.summary(period.first, last=period.last)
    if as_json:
        print_json({name: summary[name] for name in ("days", "paintings", "room_totals")})
        return
    console.print(f"Counts from {period.first} to {period.last}:")
    rows = [[each["id"], each["title"], str(each["matches"])] for each in summary["paintings"]]
    print_table(["ID", "TITLE", "MATCHES"], rows)
    print()
    rooms = summary["room_totals"]
    rows = [[each["room"] or "-", str(each["matches"]), str(each["no_matches"])] for each in rooms]
    print_table(["ROOM", "MATCHES", "NO MATCHES"], rows)
