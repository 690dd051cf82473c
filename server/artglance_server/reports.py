"""The counts, for a spreadsheet."""

import csv
import io

from artglance_server.importing.mapping.cells import guard
from artglance_server.store import Store
from artglance_server.store.counts import CountRow, Period


def counts_csv(store: Store, period: Period, painting_id: str | None = None) -> bytes:
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(CountRow._fields)
    for row in store.counts.rows(period, painting_id):
        writer.writerow(guard(cell) if isinstance(cell, str) else cell for cell in row)
    return sheet.getvalue().encode("utf-8-sig")  # Excel needs the BOM to read UTF-8
