"""What hangs where, for kiosks. It comes from the collection, so it outlasts the database."""

import datetime
from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from artglance.painting import Painting
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import (
    CallerDep,
    LanguagesDep,
    Limit,
    Offset,
    Rooms,
    WorkerDep,
)
from artglance_server.api.schemas import Card, Page
from artglance_server.errors import ForbiddenError
from artglance_server.fields import natural_order
from artglance_server.runtime.worker import Worker
from artglance_server.store.records import lookup_form

router = APIRouter(tags=["rooms"])


class Room(BaseModel):
    name: str
    paintings: int


class RoomList(BaseModel):
    rooms: list[Room]
    languages: list[str] = Field(description="Those that any painting is translated into.")


def _on_view(service: Worker) -> list[Painting]:
    today = datetime.date.today().isoformat()
    return [each for each in service.collection().paintings.values() if each.on_view(today)]


@router.get("/rooms")
@allow(Access.KIOSK)
def list_rooms(
    service: WorkerDep,
    caller: CallerDep,
    all: Annotated[bool, Query(description="For admins: count what is not on view, too.")] = False,
) -> RoomList:
    """The rooms that have paintings on view today."""
    if all and caller.role < Access.ADMIN:
        raise ForbiddenError("Only an admin key may see all rooms. Leave out `all`.")
    paintings = _on_view(service)
    counts = service.store.rooms() if all else Counter(each.room for each in paintings if each.room)
    return RoomList(
        rooms=[
            Room(name=name, paintings=counts[name]) for name in sorted(counts, key=natural_order)
        ],
        languages=sorted({tag for each in paintings for tag in each.translations}),
    )


@router.get("/browse", response_model=Page[Card])
@allow(Access.KIOSK)
def browse(
    service: WorkerDep, languages: LanguagesDep, room: Rooms, offset: Offset = 0, limit: Limit = 50
) -> Any:
    """The paintings on view today, in some rooms or in all, by title."""
    rooms = {lookup_form(name) for name in room} - {""}
    paintings = [each for each in _on_view(service) if not rooms or each.room in rooms]
    paintings.sort(key=lambda p: (not p.title, p.in_language(languages).title.casefold(), p.id))
    items = [service.cards.public(each, languages) for each in paintings[offset : offset + limit]]
    return {"items": items, "total": len(paintings), "offset": offset, "limit": limit}
