"""Daily counts of matches and of photos that matched nothing. Nothing about visitors."""

import datetime
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, Table, cast, delete, func, insert, literal, select

from artglance_server.errors import InvalidError
from artglance_server.fields import natural_order
from artglance_server.store.database import Database
from artglance_server.store.records import lookup_form, read_head
from artglance_server.store.schema import (
    count_batches,
    deleted,
    former_ids,
    match_counts,
    miss_counts,
    paintings,
)

LONGEST_PERIOD_DAYS = 36_600
_BATCH_MEMORY_SECONDS = 400 * 86400


class Period(NamedTuple):
    first: datetime.date
    last: datetime.date

    @classmethod
    def of(
        cls, first: datetime.date | None, last: datetime.date | None, days: int = 30
    ) -> "Period":
        """It ends today, and is `days` long, unless the dates say otherwise."""
        last = last or datetime.date.today()
        first = first or datetime.date.fromordinal(max(1, last.toordinal() - days + 1))
        if first > last:
            raise InvalidError(f"The period ends on {last}, before it begins on {first}.")
        if (last - first).days > LONGEST_PERIOD_DAYS:
            raise InvalidError("The period is over 100 years long. Check its dates.")
        return cls(first, last)


class Sighting(NamedTuple):
    day: datetime.date
    painting_id: str
    revision: int
    """One at which the painting had that id."""
    room: str = ""
    """Where it hung then."""


class CountRow(NamedTuple):
    day: datetime.date
    room: str
    id: str
    title: str
    matches: int
    no_matches: int


Matches = Mapping[Sighting, int]
Misses = Mapping[tuple[datetime.date, str], int]
"""A count for each day and room."""


def _total(table: Table) -> Any:
    return cast(func.sum(table.c["count"]), BigInteger)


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
    """A work's matches by ISO day and room, with a space between the two."""
    rows = select(*match_counts.c["day", "room", "count"]).where(match_counts.c.work == work)
    return {f"{day} {room}": count for day, room, count in connection.execute(rows)}


def write_days(connection: Connection, work: str, days: Mapping[str, int]) -> None:
    connection.execute(delete(match_counts).where(match_counts.c.work == work))
    rows = [
        {"work": work, "day": datetime.date.fromisoformat(at[:10]), "room": at[11:], "count": count}
        for at, count in days.items()
        if count
    ]
    if rows:
        connection.execute(insert(match_counts), rows)


class Counts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, matches: Matches, misses: Misses, batch: str | None = None) -> None:
        """With `batch`, nothing is added if one of that name has been before."""
        with self._database.writing() as connection:
            read_head(connection, lock=True)  # merges and purges move counts
            if batch and not self._is_new(connection, batch):
                return
            by_work: Counter[tuple[str, datetime.date, str]] = Counter()
            for key, count in matches.items():
                day, painting_id, revision, room = Sighting(*key)
                if work := _work_of(connection, painting_id, revision):
                    by_work[work, day, room] += count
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

    def _is_new(self, connection: Connection, batch: str) -> bool:
        now, batches = time.time(), count_batches.c
        connection.execute(
            delete(count_batches).where(batches.received < now - _BATCH_MEMORY_SECONDS)
        )
        row = self._database.upsert(count_batches).values(id=batch, received=now)
        return connection.scalar(row.on_conflict_do_nothing().returning(batches.id)) is not None

    def rows(self, period: Period, painting_id: str | None = None) -> list[CountRow]:
        """One for each day, room and painting, deleted ones too. No-matches have no painting."""
        matches, misses = match_counts.c, miss_counts.c
        title = func.coalesce(
            paintings.c.title, deleted.c.content["fields"]["title"].as_string(), ""
        )
        matched = (
            select(
                matches.day, matches.room, func.coalesce(paintings.c.id, deleted.c.id, ""), title
            )
            .add_columns(matches["count"], literal(0))
            .outerjoin_from(match_counts, paintings, paintings.c.work == matches.work)
            .outerjoin(deleted, deleted.c.work == matches.work)
            .where(matches.day.between(*period))
        )
        missed = select(
            misses.day, misses.room, literal(""), literal(""), literal(0), misses["count"]
        )
        queries = [matched, missed.where(misses.day.between(*period))]
        if painting_id is not None:
            queries = [matched.where(paintings.c.id == lookup_form(painting_id))]
        with self._database.reading() as connection:
            rows = [row for query in queries for row in connection.execute(query)]
        return sorted(map(CountRow._make, rows))

    def summary(
        self,
        first: datetime.date,
        painting_id: str | None = None,
        last: datetime.date | None = None,
    ) -> dict[str, Any]:
        """Totals from the day `first` to `last`, or to today: by day, by painting and by room."""
        matches, misses, last = match_counts.c, miss_counts.c, last or datetime.date.today()
        within = matches.day.between(first, last)
        daily = select(matches.day, _total(match_counts)).where(within)
        by_room = select(matches.room, _total(match_counts)).where(within).group_by(matches.room)
        if painting_id is not None:
            work = select(paintings.c.work).where(paintings.c.id == lookup_form(painting_id))
            daily = daily.where(matches.work.in_(work))
        by_painting = (
            select(paintings.c.id, paintings.c.title, paintings.c.room)
            .add_columns(
                _total(match_counts).label("matches"), func.max(matches.day).label("last_day")
            )
            .join(match_counts, matches.work == paintings.c.work)
            .where(within)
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
            matched_by_room: dict[str, int] = dict(connection.execute(by_room).all())
            recent = (
                select(miss_counts)
                .where(misses.day.between(first, last))
                .order_by(misses.room, misses.day)
            )
            for day, room, count in connection.execute(recent):
                missed_by_day[day] += count
                missed_by_room.setdefault(room, {})[day] = count
        span = range((last - first).days + 1)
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
            "room_totals": [
                {
                    "room": room,
                    "matches": matched_by_room.get(room, 0),
                    "no_matches": sum(missed_by_room.get(room, {}).values()),
                }
                for room in sorted({*matched_by_room, *missed_by_room}, key=natural_order)
            ],
        }
