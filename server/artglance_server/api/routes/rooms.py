"""What hangs where, for kiosks. It needs no database: it comes from the collection."""

import datetime
from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from artglance.painting import Painting
from artglance.rooms import normal_rooms
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import (
    CallerDep,
    LanguagesDep,
    Limit,
    Offset,
    Rooms,
    SerializerDep,
    WorkerDep,
)
from artglance_server.api.schemas import Card, Page
from artglance_server.errors import ForbiddenError
from artglance_server.fields import natural_order
from artglance_server.languages import language_names
from artglance_server.runtime.worker import Worker

router = APIRouter(tags=["rooms"])


class Room(BaseModel):
    name: str
    paintings: int


class RoomList(BaseModel):
    rooms: list[Room]
    languages: list[str] = Field(description="Those that any painting is translated into.")
    numbered: bool = Field(description="Whether any has a number for the keypad.")


class Language(BaseModel):
    tag: str
    name: str


class LanguageList(BaseModel):
    languages: list[Language]


@router.get("/languages")
@allow(Access.ADMIN)
def list_languages() -> LanguageList:
    """The languages that a translation may be in, by their English names."""
    names = language_names().items()
    return LanguageList(languages=[Language(tag=tag, name=name) for tag, name in names])


def _on_view(worker: Worker) -> list[Painting]:
    today = datetime.date.today().isoformat()
    return [each for each in worker.collection().paintings.values() if each.on_view(today)]


@router.get("/rooms")
@allow(Access.BROWSER)
def list_rooms(
    worker: WorkerDep,
    caller: CallerDep,
    all: Annotated[bool, Query(description="For admins: count what is not on view, too.")] = False,
) -> RoomList:
    """The rooms that have paintings on view today."""
    if all and caller.role < Access.ADMIN:
        raise ForbiddenError("Only an admin key may see all rooms. Leave out `all`.")
    paintings = _on_view(worker)
    counts = worker.store.rooms() if all else Counter(each.room for each in paintings if each.room)
    return RoomList(
        rooms=[
            Room(name=name, paintings=counts[name]) for name in sorted(counts, key=natural_order)
        ],
        languages=sorted({tag for each in paintings for tag in each.translations}),
        numbered=any(each.number for each in paintings),
    )


@router.get("/browse", response_model=Page[Card])
@allow(Access.BROWSER)
def browse(
    worker: WorkerDep,
    serializer: SerializerDep,
    languages: LanguagesDep,
    room: Rooms,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """The paintings on view today, in some rooms or in all, by title."""
    rooms = normal_rooms(room)
    paintings = [each for each in _on_view(worker) if not rooms or each.room in rooms]
    paintings.sort(key=lambda p: (not p.title, natural_order(p.in_language(languages).title), p.id))
    items = [serializer.public(each, languages) for each in paintings[offset : offset + limit]]
    return {"items": items, "total": len(paintings), "offset": offset, "limit": limit}
