"""Listing, adding, editing, merging and removing paintings."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import (
    ChangeDep,
    Limit,
    Offset,
    Rooms,
    SerializerDep,
    WorkerDep,
    admin_page,
)
from artglance_server.api.forms import fields_of_form
from artglance_server.api.schemas import AdminPainting, Changed, Enrolled, Page
from artglance_server.api.uploads import IMAGES, contents, form_of, form_schema
from artglance_server.catalogue import edits, patches
from artglance_server.fields import PaintingFields
from artglance_server.store import Filter
from artglance_server.store.listing import Sort
from artglance_server.store.visibility import Status

router = APIRouter(tags=["paintings"])

Id = Annotated[str, Path(description="The museum's own id, percent-encoded.")]
IfMatch = Annotated[str | None, Header(description="Its ETag. 412 if it has changed since.")]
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
    work: Annotated[list[str], Query(max_length=limits.PAGE_SIZE, default_factory=list)],
    q: Annotated[str, Query(max_length=200, description="Words of the id, title or artist.")] = "",
    hidden: bool | None = None,
    status: Status | None = None,
    max_rating: Annotated[int | None, Query(ge=0, le=5)] = None,
    lookalikes: bool | None = None,
    sort: Sort = "id",
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """A page of the catalogue, hidden paintings included. An empty `room` means no room."""
    chosen = Filter(
        q,
        id,
        room,
        hidden,
        max_rating=max_rating,
        has_lookalikes=lookalikes,
        sort=sort,
        status=status,
        works=work,
    )
    return admin_page(worker, serializer, chosen, offset, limit)


@router.post(
    "/paintings",
    status_code=201,
    response_model=Enrolled,
    openapi_extra={"requestBody": form_schema(_FORM, ["image"])},
)
@allow(Access.ADMIN, limits.REFERENCE_BYTES)
async def add_painting(
    request: Request, worker: WorkerDep, serializer: SerializerDep, change: ChangeDep
) -> Any:
    """Add a painting with one or more images, or a video of a walk around it.

    409 if its id is taken. `extra`, `translations` and `details` are JSON text. Names are read as
    an import reads headings, and one that means no field becomes a private extra field.
    """
    worker.slow_pool.admit()
    async with form_of(request) as (form, images):
        values = fields_of_form(form.items())
        painting_id = values.pop("id", "") or secrets.token_hex(4)
        added = await worker.slow_pool.run(
            lambda: edits.add_painting(
                worker.store, worker.collection(), painting_id, values, contents(images), change
            )
        )
    return serializer.admin(added.record) | {"walk": added.walk}


class BulkEdit(BaseModel):
    ids: list[str] = Field(max_length=limits.BULK_SIZE, examples=[["SK-A-2344", "SK-C-5"]])
    changes: Annotated[dict[str, Any], _PATCH]
    skip_missing: bool = Field(False, description="Pass over ids that name no painting.")


@router.patch("/paintings", response_model_exclude_none=True)
@allow(Access.ADMIN)
def edit_many_paintings(edit: BulkEdit, worker: WorkerDep, change: ChangeDep) -> Changed:
    """Make the same change to many paintings, such as moving or hiding them: all or none."""
    with worker.store.write(change) as writer:
        records, missing = edits.chosen_records(writer, edit.ids, skip_missing=edit.skip_missing)
        changed = patches.edit_paintings(writer, records, edit.changes)
    return Changed(changed=changed, missing=missing if edit.skip_missing else None)


class Merge(BaseModel):
    source: str = Field(description="The painting that is deleted.", examples=["IMG_0001"])
    target: str = Field(description="The one that gets all it had.", examples=["SK-A-2344"])


@router.post("/merges", response_model=AdminPainting)
@allow(Access.ADMIN)
def merge_paintings(
    merge: Merge, worker: WorkerDep, serializer: SerializerDep, change: ChangeDep
) -> Any:
    """Make two paintings one. The target's text wins, and the stricter of their flags."""
    with worker.store.write(change) as writer:
        return serializer.admin(writer.merge(merge.source, merge.target))


@router.get("/paintings/{id:path}", response_model=AdminPainting)
@allow(Access.ADMIN)
def get_painting(id: Id, worker: WorkerDep, serializer: SerializerDep, response: Response) -> Any:
    """One painting with its references."""
    record = worker.store.get(id)
    response.headers["ETag"] = record.etag
    return serializer.admin(record)


@router.patch("/paintings/{id:path}", response_model=AdminPainting)
@allow(Access.ADMIN)
def edit_painting(
    id: Id,
    changes: Annotated[
        dict[str, Any], Body(description=_PATCH.description, examples=_PATCH.examples)
    ],
    worker: WorkerDep,
    serializer: SerializerDep,
    change: ChangeDep,
    response: Response,
    if_match: IfMatch = None,
) -> Any:
    """Change some of a painting's fields, by JSON merge patch. An `id` renames it.

    `expected` may hold the values that you started from. If one that you change is no longer so,
    nothing is saved and the 409 gives both texts.
    """
    with worker.store.write(change) as writer:
        record = patches.edit_painting(writer, id, changes, if_match)
    response.headers["ETag"] = record.etag
    return serializer.admin(record)


@router.delete("/paintings/{id:path}", status_code=204)
@allow(Access.ADMIN)
def remove_painting(id: Id, worker: WorkerDep, change: ChangeDep, if_match: IfMatch = None) -> None:
    """Delete a painting. Its id is free at once, and it can be restored until it is purged."""
    with worker.store.write(change) as writer:
        record = writer.require(id)
        patches.require_match(record, if_match)
        writer.remove_record(record)
