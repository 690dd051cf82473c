"""Importing an uploaded sheet, and deciding on what imports have held back."""

import base64
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import ChangeDep, Limit, Offset, SerializerDep, WorkerDep
from artglance_server.api.schemas import Page
from artglance_server.api.uploads import form_schema
from artglance_server.errors import InvalidError
from artglance_server.fields import describe
from artglance_server.importing import review, upload
from artglance_server.store.database import translate_errors

router = APIRouter(tags=["imports"])

_OPTIONS = TypeAdapter(upload.UploadOptions)
_FILE = {"type": "string", "format": "binary"}
_FORM = {
    "sheet": _FILE,
    "image": {"type": "array", "items": _FILE},
    "options": {"type": "string", "default": "{}", "description": "A JSON object."},
}


class Held(BaseModel):
    id: str
    source: str
    name: str = Field(description="The row's id. Blank if the whole import was stopped.")
    kind: str
    reason: str
    painting_id: str | None = Field(description="The painting that it concerns, if that is there.")
    thumbnail_url: str | None
    pictures: int = Field(description="How many new pictures wait with it.")


class HeldPictures(BaseModel):
    items: list[str] = Field(description="Small JPEG copies, as data URLs.")


@router.post("/imports", openapi_extra={"requestBody": form_schema(_FORM, ["sheet"])})
@allow(Access.ADMIN, limits.REFERENCE_BYTES)
async def import_sheet(request: Request, worker: WorkerDep, change: ChangeDep) -> upload.Report:
    """Plan the import of a sheet. To apply it, send it again with the reply's `plan` in `options`.

    Its pictures are found among the `image` files, by name or by id. No path or URL is opened.
    """
    worker.slow_pool.admit()
    with translate_errors():
        form = await request.form(max_files=1 + upload.PICTURES, max_fields=1)
    try:
        sheets, pictures, options = _files(form, "sheet"), _files(form, "image"), _options(form)
        if len(sheets) != 1:
            raise InvalidError("Send one file in the field `sheet`: curl -F sheet=@works.csv")
        return await worker.slow_pool.run(
            upload.import_upload, worker.store, change, sheets[0], pictures, options
        )
    finally:
        await form.close()


def _files(form: FormData, name: str) -> list[upload.Upload]:
    files = (each for each in form.getlist(name) if isinstance(each, UploadFile))
    return [(each.filename or "", each.file) for each in files]


def _options(form: FormData) -> upload.UploadOptions:
    try:
        return _OPTIONS.validate_json(str(form.get("options") or "{}"))
    except ValidationError as error:
        raise InvalidError(f"options: {describe(error.errors())}") from None


@router.get("/imports/held", response_model=Page[Held])
@allow(Access.ADMIN)
def list_held(
    worker: WorkerDep, serializer: SerializerDep, offset: Offset = 0, limit: Limit = 50
) -> Any:
    """What imports have held back, each with its reason."""
    found, total = worker.store.imports.waiting(offset, limit)
    items = [
        vars(hold)
        | {"painting_id": painting_id, "pictures": pictures}
        | {"thumbnail_url": serializer.admin_url(cover, "thumbnail") if cover else None}
        for hold, painting_id, cover, pictures in found
    ]
    return {"items": items, "total": total, "offset": offset, "limit": limit}


@router.get("/imports/held/{id}/pictures")
@allow(Access.ADMIN)
def get_held_pictures(id: str, worker: WorkerDep) -> HeldPictures:
    """The new pictures that wait with it."""
    encoded = map(base64.b64encode, review.thumbnails(worker.store, id))
    return HeldPictures(items=[f"data:image/jpeg;base64,{each.decode()}" for each in encoded])


@router.post("/imports/held/{id}/accept", status_code=204)
@allow(Access.ADMIN)
async def accept_held(
    id: str,
    worker: WorkerDep,
    change: ChangeDep,
    same_work: Annotated[
        bool, Body(embed=True, description="For `other_work`: change that painting; add none.")
    ] = False,
) -> None:
    """Do it after all, as one change. A stopped import goes ahead when it is next run."""
    await worker.slow_pool.run(lambda: review.accept(worker.store, id, change, same_work=same_work))


@router.post("/imports/held/{id}/dismiss", status_code=204)
@allow(Access.ADMIN)
def dismiss_held(id: str, worker: WorkerDep) -> None:
    """Leave the catalogue as it is. It is not raised again until the source changes."""
    review.dismiss(worker.store, id)
