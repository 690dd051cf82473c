"""How the museum's devices and paintings are doing."""

import datetime
from collections import Counter
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import Limit, Offset, SerializerDep, WorkerDep, admin_page
from artglance_server.api.schemas import AdminPainting, Page
from artglance_server.catalogue.bundles import contents_digest
from artglance_server.errors import DiskFullError
from artglance_server.fields import Name, Room
from artglance_server.reports import counts_csv
from artglance_server.store import Filter
from artglance_server.store.counts import Period, Sighting

router = APIRouter(tags=["usage"])


class Device(BaseModel):
    name: str
    last_sync: datetime.datetime
    revision: int
    rooms: list[str]
    overdue: bool = Field(description="It has not synced for 48 hours.")
    current: bool = Field(description="A sync now would change nothing that it shows.")


class DeviceList(BaseModel):
    revision: int = Field(description="The catalogue's own.")
    items: list[Device]


class DayCount(BaseModel):
    day: datetime.date
    matches: int
    no_matches: int


class PaintingCount(BaseModel):
    id: str
    title: str
    room: str
    matches: int
    last_day: datetime.date


class RoomCount(BaseModel):
    room: str = Field(description="Empty for photos that named no room.")
    no_matches: int
    days: dict[datetime.date, int]


class RoomTotal(BaseModel):
    room: str = Field(description="Where the painting hung at the time, or the photo was taken.")
    matches: int
    no_matches: int


class DeviceCount(BaseModel):
    day: datetime.date
    painting_id: Name | None = Field(description="Null for a tap that matched nothing.")
    room: Room
    revision: int = Field(ge=0, le=2**53, description="That of the bundle.")
    count: int = Field(ge=1, le=100_000)


class CountBatch(BaseModel):
    batch: Name = Field(description="A random name. Sending it again adds nothing.")
    items: list[DeviceCount] = Field(max_length=limits.PAGE_SIZE)


class Counts(BaseModel):
    days: list[DayCount]
    paintings: list[PaintingCount]
    rooms: list[RoomCount]
    room_totals: list[RoomTotal]


@router.get("/devices", response_model=DeviceList)
@allow(Access.ADMIN)
def list_devices(worker: WorkerDep) -> Any:
    """Each edge device's last sync."""
    collection = worker.collection()
    items = [
        vars(each)
        | {
            "overdue": each.overdue,
            "current": each.contents == contents_digest(collection, each.rooms),
        }
        for each in worker.store.devices.all()
    ]
    return {"revision": worker.store.head().revision, "items": items}


@router.delete("/devices/{name:path}", status_code=204)
@allow(Access.ADMIN)
def forget_device(name: str, worker: WorkerDep) -> None:
    """Take a retired device off the list. Revoke its key to stop it syncing."""
    worker.store.devices.forget(name)


def _period(
    worker: WorkerDep,
    first: Annotated[datetime.date | None, Query(alias="from")] = None,
    last: Annotated[datetime.date | None, Query(alias="to", description="Default: today.")] = None,
    days: Annotated[int, Query(ge=1, le=3660, description="How many, with no `from`.")] = 30,
) -> Period:
    with suppress(DiskFullError):
        worker.request_log.save_counts()  # other workers' counts follow within seconds
    return Period.of(first, last, days)


PeriodDep = Annotated[Period, Depends(_period)]


@router.get("/counts", response_model=Counts, responses={200: {"content": {"text/csv": {}}}})
@allow(Access.ADMIN)
def get_counts(
    worker: WorkerDep,
    period: PeriodDep,
    painting: Annotated[str, Query(description="Count only this one's matches by day.")] = "",
    format: Literal["json", "csv"] = "json",
) -> Any:
    """Matches and photos that matched nothing: by day, by painting and by room."""
    if format == "json":
        return worker.store.counts.summary(period.first, painting or None, period.last)
    name = f'attachment; filename="counts-{period.first}-to-{period.last}.csv"'
    sheet = counts_csv(worker.store, period, painting or None)
    return Response(sheet, media_type="text/csv", headers={"Content-Disposition": name})


@router.post("/counts", status_code=204)
@allow(Access.EDGE)
def add_counts(sent: CountBatch, worker: WorkerDep) -> None:
    """Add what a device has counted since its last sync."""
    today = datetime.date.today()
    matches: Counter[Sighting] = Counter()
    misses: Counter[tuple[datetime.date, str]] = Counter()
    for each in sent.items:
        day = each.day if 0 <= (today - each.day).days <= 3660 else today  # its clock is wrong
        if each.painting_id:
            matches[Sighting(day, each.painting_id, each.revision, each.room)] += each.count
        else:
            misses[day, each.room] += each.count
    worker.store.counts.add(matches, misses, sent.batch)


@router.get("/counts/unrecognized", response_model=Page[AdminPainting])
@allow(Access.ADMIN)
def list_unrecognized(
    worker: WorkerDep,
    serializer: SerializerDep,
    period: PeriodDep,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """The paintings on view that no photo has matched in those days."""
    chosen = Filter(on_view=datetime.date.today(), unmatched_in=period, sort="room")
    return admin_page(worker, serializer, chosen, offset, limit)
