"""Finding paintings by their words."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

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
from artglance_server.api.schemas import AdminPainting, Card, Page
from artglance_server.errors import ForbiddenError
from artglance_server.ocr.extra import MAX_QUERY
from artglance_server.store.visibility import Status

router = APIRouter(tags=["search"])

Words = Query(
    max_length=MAX_QUERY, description="The last word may be unfinished.", examples=["vermer"]
)
Everything = Query(
    description="For admins: find what is hidden or not on view, by private fields too, "
    "and reply as `GET /paintings` does."
)


@router.get("/search", response_model=Page[AdminPainting] | Page[Card])
@allow(Access.BROWSER)
def search(
    worker: WorkerDep,
    caller: CallerDep,
    serializer: SerializerDep,
    languages: LanguagesDep,
    q: Annotated[str, Words],
    room: Rooms,
    all: Annotated[bool, Everything] = False,
    hidden: Annotated[bool | None, Query(description="With `all`: only these, or none.")] = None,
    status: Annotated[Status | None, Query(description="With `all`: only these.")] = None,
    offset: Offset = 0,
    limit: Limit = 20,
) -> Any:
    """Paintings on view, by title, artist, id or words in the picture, however misspelt."""
    if all and caller.role < Access.ADMIN:
        raise ForbiddenError("Only an admin key may search all paintings. Leave out `all`.")
    ids, total = worker.text_search.search(
        q, offset + limit, room, everything=all, hidden=hidden, status=status
    )
    ids = ids[offset:]
    if all:
        records = worker.store.records(ids)
        near = worker.text_search.near_misses(q, records)
        items = [serializer.admin(each) | {"near_miss": each.id in near} for each in records]
    else:
        paintings = worker.collection().paintings
        items = [serializer.public(paintings[it], languages) for it in ids if it in paintings]
    page = Page[AdminPainting] if all else Page[Card]
    return page.model_validate({"items": items, "total": total, "offset": offset, "limit": limit})
