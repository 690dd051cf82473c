"""The history of changes, taking them back, and the paintings that were deleted."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query
from pydantic import BaseModel, Field

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import ChangeDep, Limit, Offset, SerializerDep, WorkerDep
from artglance_server.api.schemas import AdminPainting, Changed, Page
from artglance_server.catalogue import edits, purging
from artglance_server.store.history import DeletedPainting, Entry, Undone

router = APIRouter(tags=["history"])

Work = Annotated[str, Path(description="Its `work`, since several may have had one id.")]


@dataclass(frozen=True)
class Deleted(DeletedPainting):
    thumbnail_url: str | None


class Ids(BaseModel):
    ids: list[str] = Field(max_length=limits.BULK_SIZE, examples=[["SK-A-2344", "SK-C-5"]])


@router.get("/history", response_model=Page[Entry])
@allow(Access.ADMIN)
def list_changes(
    worker: WorkerDep,
    painting: Annotated[str, Query(description="Only this painting's, by its id.")] = "",
    work: Annotated[str, Query(description="The same, by its `work`.")] = "",
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """Changes, newest first, each with its author and what it replaced."""
    items, total = worker.store.history.page(offset, limit, painting, work)
    return {"items": items, "total": total, "offset": offset, "limit": limit}


@router.get("/history/{id}")
@allow(Access.ADMIN)
def get_change(id: int, worker: WorkerDep) -> Entry:
    """One change, with up to 500 of its paintings."""
    return worker.store.history.get(id, limits.PAGE_SIZE)


@router.post("/history/{id}/undo")
@allow(Access.ADMIN)
def undo_change(id: int, worker: WorkerDep, change: ChangeDep) -> Undone:
    """Take a change back. What was changed again since stays, and is listed in `kept`."""
    return worker.store.history.undo(id, change)


@router.get("/deleted", response_model=Page[Deleted])
@allow(Access.ADMIN)
def list_deleted(
    worker: WorkerDep, serializer: SerializerDep, offset: Offset = 0, limit: Limit = 50
) -> Any:
    """Deleted paintings that have not been purged, newest first."""
    found, total = worker.store.history.deleted(offset, limit)
    items = [
        asdict(each) | {"thumbnail_url": key and serializer.admin_url(key, "thumbnail")}
        for each in found
        for key in [each.cover_reference]
    ]
    return {"items": items, "total": total, "offset": offset, "limit": limit}


@router.post("/deleted")
@allow(Access.ADMIN)
def delete_many_paintings(chosen: Ids, worker: WorkerDep, change: ChangeDep) -> Changed:
    """Delete many paintings as one change. Those that are gone already are listed."""
    with worker.store.write(change) as writer:
        records, missing = edits.chosen_records(writer, chosen.ids, skip_missing=True)
        for record in records:
            writer.remove_record(record)
    return Changed(changed=len(records), missing=missing)


@router.post("/deleted/{work}/restore", response_model=AdminPainting)
@allow(Access.ADMIN)
def restore_painting(
    work: Work,
    worker: WorkerDep,
    serializer: SerializerDep,
    change: ChangeDep,
    id: Annotated[str | None, Body(embed=True, description="Another id than it had.")] = None,
) -> Any:
    """Bring a deleted painting back. 409 if its id has been taken."""
    return serializer.admin(worker.store.history.restore(work, id, change))


@router.delete("/deleted/{work}", status_code=204)
@allow(Access.ADMIN)
def purge_painting(work: Work, worker: WorkerDep) -> None:
    """Erase a deleted painting, its pictures and its history. This cannot be undone."""
    purging.purge_works(worker.store, [work])
