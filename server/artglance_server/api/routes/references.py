"""Adding, cropping, choosing and removing a painting's reference images."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, TypeAdapter, ValidationError

from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import CallerDep, WorkerDep
from artglance_server.api.schemas import AdminPainting, Outline, Reference
from artglance_server.api.uploads import IMAGES, contents, form_of, form_schema
from artglance_server.catalogue import edits
from artglance_server.errors import InvalidError

router = APIRouter(tags=["references"])

_OUTLINE = TypeAdapter[edits.Corners](Outline)
_FORM = {
    "painting_id": {"type": "string"},
    "image": IMAGES,
    "outline": {"type": "string", "default": "", "description": "Four [x, y] corners, as JSON."},
}


@router.post(
    "/references",
    status_code=201,
    response_model=AdminPainting,
    openapi_extra={"requestBody": form_schema(_FORM, ["painting_id", "image"])},
)
@allow(Access.ADMIN, body="references")
async def add_reference(request: Request, service: WorkerDep, caller: CallerDep) -> Any:
    """Give a painting another image.

    With `outline`, as /recognize reports it, the painting is cut from the photo and straightened.
    """
    service.slow.admit()
    async with form_of(request) as (form, images):
        if "painting_id" not in form:
            raise InvalidError("Say which painting this image is of, in the field `painting_id`.")
        try:
            outline = _OUTLINE.validate_json(form["outline"]) if form.get("outline") else None
        except ValidationError:
            raise InvalidError("outline must be JSON: four [x, y] corners, in pixels.") from None
        record = await service.slow.run(
            lambda: edits.add_references(
                service.store, service.collection(), form["painting_id"], contents(images), outline
            )
        )
    return service.cards.admin(record, caller)


@router.get("/references/{key}", response_model=Reference)
@allow(Access.ADMIN)
def get_reference(key: str, service: WorkerDep, caller: CallerDep) -> Any:
    """One reference, with its rating and the URLs of its pictures."""
    reference = service.store.reference(key)
    return service.cards.reference(reference, service.store.get(reference.painting_id), caller)


class Crop(BaseModel):
    outline: Outline


@router.post("/references/{key}/crop", response_model=AdminPainting)
@allow(Access.ADMIN)
async def crop_reference(key: str, crop: Crop, service: WorkerDep, caller: CallerDep) -> Any:
    """Keep only what lies inside an outline, straightened. The reference gets a new key."""
    record = await service.slow.run(
        lambda: edits.crop_reference(service.store, service.collection(), key, crop.outline)
    )
    return service.cards.admin(record, caller)


@router.post("/references/{key}/card", response_model=AdminPainting)
@allow(Access.ADMIN)
def show_reference_on_card(key: str, service: WorkerDep, caller: CallerDep) -> Any:
    """Make this the picture that visitors see."""
    with service.store.write() as writer:
        writer.choose_card(key)
        return service.cards.admin(writer.owner(key), caller)


@router.delete("/references/{key}", status_code=204)
@allow(Access.ADMIN)
def remove_reference(key: str, service: WorkerDep) -> None:
    """Remove a reference. 409 if it is its painting's only one."""
    with service.store.write() as writer:
        writer.remove_reference(key)
