"""How the museum's devices and paintings are doing."""

import datetime
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import Limit, Offset, SerializerDep, WorkerDep, admin_page
from artglance_server.api.schemas import AdminPainting, Page
from artglance_server.errors import DiskFullError
from artglance_server.store import Filter

router = APIRouter(tags=["usage"])


class Device(BaseModel):
    name: str
    last_sync: datetime.datetime
    revision: int
    rooms: list[str]
    overdue: bool = Field(description="It has not synced for 48 hours.")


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


class Counts(BaseModel):
    days: list[DayCount]
    paintings: list[PaintingCount]
    rooms: list[RoomCount]


@router.get("/devices", response_model=DeviceList)
@allow(Access.ADMIN)
def list_devices(worker: WorkerDep) -> Any:
    """Each edge device's last sync."""
    items = [{**vars(each), "overdue": each.overdue} for each in worker.store.devices.all()]
    return {"revision": worker.store.head().revision, "items": items}


@router.delete("/devices/{name:path}", status_code=204)
@allow(Access.ADMIN)
def forget_device(name: str, worker: WorkerDep) -> None:
    """Take a retired device off the list. Revoke its key to stop it syncing."""
    worker.store.devices.forget(name)


def _first_day(
    worker: WorkerDep, days: Annotated[int, Query(ge=1, le=3660, description="Up to today.")] = 30
) -> datetime.date:
    with suppress(DiskFullError):
        worker.request_log.save_counts()  # other workers' counts follow within seconds
    return datetime.date.today() - datetime.timedelta(days - 1)


FirstDay = Annotated[datetime.date, Depends(_first_day)]


@router.get("/counts", response_model=Counts)
@allow(Access.ADMIN)
def get_counts(
    worker: WorkerDep,
    first: FirstDay,
    painting: Annotated[str, Query(description="Count only this one's matches by day.")] = "",
) -> Any:
    """Matches by day and by painting, and photos that matched nothing by day and by room."""
    return worker.store.counts.summary(first, painting or None)


@router.get("/counts/unrecognized", response_model=Page[AdminPainting])
@allow(Access.ADMIN)
def list_unrecognized(
    worker: WorkerDep,
    serializer: SerializerDep,
    first: FirstDay,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """The paintings on view that no photo has matched in those days."""
    chosen = Filter(on_view=datetime.date.today(), unmatched_since=first, sort="room")
    return admin_page(worker, serializer, chosen, offset, limit)
