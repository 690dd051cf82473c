"""Listing, adding, editing and removing paintings."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Request
from pydantic import BaseModel, Field

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import (
    Limit,
    Offset,
    Rooms,
    SerializerDep,
    WorkerDep,
    admin_page,
)
from artglance_server.api.schemas import AdminPainting, Page
from artglance_server.api.uploads import IMAGES, contents, form_of, form_schema
from artglance_server.catalogue import edits
from artglance_server.fields import PaintingFields, fields_of_form
from artglance_server.store import Filter
from artglance_server.store.listing import Sort

router = APIRouter(tags=["paintings"])

Id = Annotated[str, Path(description="The museum's own id, percent-encoded.")]
_PATCH = Field(
    description="The fields to change. Null clears one; `extra` and `translations` merge by name.",
    examples=[{"room": "2.30", "translations": {"nl": {"title": "Het melkmeisje"}}}],
)
_FORM = {
    "image": IMAGES,
    "id": {"type": "string", "description": "The museum's own id. Random if left out."},
    **{name: {"type": "string", "default": ""} for name in PaintingFields.model_fields},
}


@router.get("/paintings", response_model=Page[AdminPainting])
@allow(Access.ADMIN)
def list_paintings(
    worker: WorkerDep,
    serializer: SerializerDep,
    room: Rooms,
    id: Annotated[list[str], Query(max_length=limits.PAGE_SIZE, default_factory=list)],
    q: Annotated[str, Query(max_length=200, description="Words of the id, title or artist.")] = "",
    hidden: bool | None = None,
    max_rating: Annotated[int | None, Query(ge=0, le=5)] = None,
    lookalikes: bool | None = None,
    sort: Sort = "id",
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """A page of the catalogue, hidden paintings included."""
    chosen = Filter(
        q, id, room, hidden, max_rating=max_rating, has_lookalikes=lookalikes, sort=sort
    )
    return admin_page(worker, serializer, chosen, offset, limit)


@router.post(
    "/paintings",
    status_code=201,
    response_model=AdminPainting,
    openapi_extra={"requestBody": form_schema(_FORM, ["image"])},
)
@allow(Access.ADMIN, limits.REFERENCE_BYTES)
async def add_painting(request: Request, worker: WorkerDep, serializer: SerializerDep) -> Any:
    """Add a painting with one or more images. 409 if its id is taken.

    `extra` and `translations` are JSON text. Any other field becomes a private extra field.
    """
    worker.slow_pool.admit()
    async with form_of(request) as (form, images):
        painting_id = form.pop("id", "").strip() or secrets.token_hex(4)
        values = fields_of_form(form)
        record = await worker.slow_pool.run(
            lambda: edits.add_painting(
                worker.store, worker.collection(), painting_id, values, contents(images)
            )
        )
    return serializer.admin(record)


class BulkEdit(BaseModel):
    ids: list[str] = Field(max_length=limits.BULK_SIZE, examples=[["SK-A-2344", "SK-C-5"]])
    changes: Annotated[dict[str, Any], _PATCH]


class Changed(BaseModel):
    changed: int


@router.patch("/paintings")
@allow(Access.ADMIN)
def edit_many_paintings(edit: BulkEdit, worker: WorkerDep) -> Changed:
    """Make the same change to many paintings, such as moving or hiding them: all or none."""
    with worker.store.write() as writer:
        return Changed(changed=edits.edit_paintings(writer, edit.ids, edit.changes))


@router.get("/paintings/{id:path}", response_model=AdminPainting)
@allow(Access.ADMIN)
def get_painting(id: Id, worker: WorkerDep, serializer: SerializerDep) -> Any:
    """One painting with its references."""
    return serializer.admin(worker.store.get(id))


@router.patch("/paintings/{id:path}", response_model=AdminPainting)
@allow(Access.ADMIN)
def edit_painting(
    id: Id,
    changes: Annotated[
        dict[str, Any], Body(description=_PATCH.description, examples=_PATCH.examples)
    ],
    worker: WorkerDep,
    serializer: SerializerDep,
) -> Any:
    """Change some of a painting's fields, by JSON merge patch."""
    with worker.store.write() as writer:
        edits.edit_paintings(writer, [id], changes)
        return serializer.admin(writer.require(id))


@router.delete("/paintings/{id:path}", status_code=204)
@allow(Access.ADMIN)
def remove_painting(id: Id, worker: WorkerDep) -> None:
    """Remove a painting and its references for good. Hiding it keeps them."""
    with worker.store.write() as writer:
        writer.remove(id)
