"""Daily counts of matches and of photos that matched nothing. Nothing about visitors."""

import datetime
from collections import Counter
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Integer, Table, cast, delete, func, insert, select

from artglance_server.store.database import Database
from artglance_server.store.records import lookup_form, read_head
from artglance_server.store.schema import deleted, former_ids, match_counts, miss_counts, paintings

Matches = Mapping[tuple[datetime.date, str, int], int]
"""A count for each day, painting id, and revision at which the painting had that id."""
Misses = Mapping[tuple[datetime.date, str], int]
"""A count for each day and room."""


def _total(table: Table) -> Any:
    return cast(func.sum(table.c["count"]), Integer)


def _work_of(connection: Connection, painting_id: str, revision: int) -> str | None:
    """Counts arrive seconds late, by when the painting may be renamed, deleted or merged."""
    former = former_ids.c
    then = select(former.work).where(former.id == painting_id, former.revision > revision)
    work: str | None = connection.scalar(then.order_by(former.revision).limit(1))
    if work is None:
        now = select(paintings.c.work).where(paintings.c.id == painting_id)
        return connection.scalars(now).first()
    return connection.scalar(select(deleted.c.merged_into).where(deleted.c.work == work)) or work


def read_days(connection: Connection, work: str) -> dict[str, int]:
    """A work's matches by ISO day."""
    rows = select(*match_counts.c["day", "count"]).where(match_counts.c.work == work)
    return {day.isoformat(): count for day, count in connection.execute(rows)}


def write_days(connection: Connection, work: str, days: Mapping[str, int]) -> None:
    connection.execute(delete(match_counts).where(match_counts.c.work == work))
    rows = [
        {"work": work, "day": datetime.date.fromisoformat(day), "count": count}
        for day, count in days.items()
        if count
    ]
    if rows:
        connection.execute(insert(match_counts), rows)


class Counts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, matches: Matches, misses: Misses) -> None:
        with self._database.writing() as connection:
            read_head(connection, lock=True)  # merges and purges move counts
            by_work: Counter[tuple[str, datetime.date]] = Counter()
            for (day, painting_id, revision), count in matches.items():
                if work := _work_of(connection, painting_id, revision):
                    by_work[work, day] += count
            tallies: dict[Table, Mapping[Any, int]] = {match_counts: by_work, miss_counts: misses}
            for table, tally in tallies.items():
                if not tally:
                    continue
                upsert = self._database.upsert(table)
                summed = upsert.on_conflict_do_update(
                    index_elements=list(table.primary_key),
                    set_={"count": table.c["count"] + upsert.excluded["count"]},
                )
                rows = [(*key, count) for key, count in tally.items()]
                connection.execute(
                    summed, [dict(zip(table.c.keys(), r, strict=True)) for r in rows]
                )

    def summary(self, first: datetime.date, painting_id: str | None = None) -> dict[str, Any]:
        """Totals from the day `first` to today: by day, by painting and by room."""
        matches, misses = match_counts.c, miss_counts.c
        daily = select(matches.day, _total(match_counts)).where(matches.day >= first)
        if painting_id is not None:
            work = select(paintings.c.work).where(paintings.c.id == lookup_form(painting_id))
            daily = daily.where(matches.work.in_(work))
        by_painting = (
            select(paintings.c.id, paintings.c.title, paintings.c.room)
            .add_columns(
                _total(match_counts).label("matches"), func.max(matches.day).label("last_day")
            )
            .join(match_counts, matches.work == paintings.c.work)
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
