"""Daily counts of matches and of photos that matched nothing. Nothing about visitors."""

import datetime
from collections import Counter
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Integer, Table, cast, func, select

from artglance_server.store.database import Database
from artglance_server.store.records import lookup_form
from artglance_server.store.schema import match_counts, miss_counts, paintings

Tally = Mapping[tuple[datetime.date, str], int]
"""A count for each day and painting, or day and room."""


def _total(table: Table) -> Any:
    return cast(func.sum(table.c["count"]), Integer)


class Counts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, matches: Tally, misses: Tally) -> None:
        with self._database.writing() as connection:
            for table, tally in ((match_counts, matches), (miss_counts, misses)):
                if not tally:
                    continue
                upsert = self._database.upsert(table)
                summed = upsert.on_conflict_do_update(
                    index_elements=list(table.primary_key),
                    set_={"count": table.c["count"] + upsert.excluded["count"]},
                )
                # Sorted, so that two replicas lock rows in the same order.
                rows = [(*key, count) for key, count in sorted(tally.items())]
                connection.execute(
                    summed, [dict(zip(table.c.keys(), r, strict=True)) for r in rows]
                )

    def summary(self, first: datetime.date, painting_id: str | None = None) -> dict[str, Any]:
        """Totals from the day `first` to today: by day, by painting and by room."""
        matches, misses = match_counts.c, miss_counts.c
        daily = select(matches.day, _total(match_counts)).where(matches.day >= first)
        if painting_id is not None:
            daily = daily.where(matches.painting_id == lookup_form(painting_id))
        by_painting = (
            select(paintings.c.id, paintings.c.title, paintings.c.room)
            .add_columns(
                _total(match_counts).label("matches"), func.max(matches.day).label("last_day")
            )
            .join(match_counts, matches.painting_id == paintings.c.id)
            .where(matches.day >= first)
            .group_by(paintings.c.id)
            .order_by(_total(match_counts).desc(), paintings.c.id)
        )
        missed_by_day: Counter[datetime.date] = Counter()
        missed_by_room: dict[str, dict[datetime.date, int]] = {}
        with self._database.reading() as connection:
            matched: dict[datetime.date, int] = dict(
                connection.execute(daily.group_by(matches.day)).all()
            )
            recognized = [row._asdict() for row in connection.execute(by_painting)]
            recent = (
                select(miss_counts).where(misses.day >= first).order_by(misses.room, misses.day)
            )
            for day, room, count in connection.execute(recent):
                missed_by_day[day] += count
                missed_by_room.setdefault(room, {})[day] = count
        span = range((datetime.date.today() - first).days + 1)
        return {
            "days": [
                {"day": day, "matches": matched.get(day, 0), "no_matches": missed_by_day[day]}
                for day in (first + datetime.timedelta(offset) for offset in span)
            ],
            "paintings": recognized,
            "rooms": [
                {"room": room, "no_matches": sum(days.values()), "days": days}
                for room, days in missed_by_room.items()
            ],
        }
