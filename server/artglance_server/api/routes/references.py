"""Adding, cropping, choosing and removing a painting's reference images."""

from typing import Any, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import ChangeDep, SerializerDep, WorkerDep
from artglance_server.api.schemas import AdminPainting, Enrolled, Outline, Reference
from artglance_server.api.uploads import IMAGES, contents, form_of, form_schema
from artglance_server.catalogue import edits
from artglance_server.errors import InvalidError
from artglance_server.store.records import no_reference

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
    response_model=Enrolled,
    openapi_extra={"requestBody": form_schema(_FORM, ["painting_id", "image"])},
)
@allow(Access.ADMIN, limits.REFERENCE_BYTES)
async def add_reference(
    request: Request, worker: WorkerDep, serializer: SerializerDep, change: ChangeDep
) -> Any:
    """Give a painting another image, or the views in a video of a walk around it.

    With `outline`, as /recognize reports it, the painting is cut from the photo and straightened.
    """
    worker.slow_pool.admit()
    async with form_of(request) as (form, images):
        if "painting_id" not in form:
            raise InvalidError("Say which painting this image is of, in the field `painting_id`.")
        try:
            outline = _OUTLINE.validate_json(form["outline"]) if form.get("outline") else None
        except ValidationError:
            raise InvalidError("outline must be JSON: four [x, y] corners, in pixels.") from None
        added = await worker.slow_pool.run(
            lambda: edits.add_references(
                worker.store,
                worker.collection(),
                form["painting_id"],
                contents(images),
                outline,
                change,
            )
        )
    return serializer.admin(added.record) | {"walk": added.walk}


@router.get("/references/{key}", response_model=Reference)
@allow(Access.ADMIN)
def get_reference(key: str, worker: WorkerDep, serializer: SerializerDep) -> Any:
    """One reference, with its rating and the URLs of its pictures."""
    reference = worker.store.reference(key)
    for each in serializer.admin(worker.store.get(reference.painting_id))["references"]:
        if each["key"] == reference.key:
            return each
    raise no_reference(key)


class Crop(BaseModel):
    outline: Outline | None = None
    rotate: Literal[0, 90, 180, 270] = Field(0, description="Degrees clockwise.")
    from_original: bool = Field(False, description="The outline is in the original's pixels.")


@router.post("/references/{key}/crop", response_model=AdminPainting)
@allow(Access.ADMIN)
async def crop_reference(
    key: str, crop: Crop, worker: WorkerDep, serializer: SerializerDep, change: ChangeDep
) -> Any:
    """Keep what lies inside an outline, straightened, or rotate. The original is kept.

    The reference gets a new key.
    """
    if not (crop.outline or crop.rotate):
        raise InvalidError("Send an `outline` of four corners, or `rotate`.")
    change.action = "crop"
    record = await worker.slow_pool.run(
        lambda: edits.crop_reference(
            worker.store,
            worker.collection(),
            key,
            crop.outline,
            change,
            turns=crop.rotate // 90,
            from_original=crop.from_original,
        )
    )
    return serializer.admin(record)


@router.post("/references/{key}/original", response_model=AdminPainting)
@allow(Access.ADMIN)
def restore_original(
    key: str, worker: WorkerDep, serializer: SerializerDep, change: ChangeDep
) -> Any:
    """Put the whole picture back in the place of a crop."""
    with worker.store.write(change) as writer:
        return serializer.admin(writer.settled(writer.restore_original(key).id))


@router.post("/references/{key}/card", response_model=AdminPainting)
@allow(Access.ADMIN)
def show_reference_on_card(
    key: str, worker: WorkerDep, serializer: SerializerDep, change: ChangeDep
) -> Any:
    """Make this the picture that visitors see."""
    with worker.store.write(change) as writer:
        writer.choose_cover(key)
        return serializer.admin(writer.owner(key))


@router.delete("/references/{key}", status_code=204)
@allow(Access.ADMIN)
def remove_reference(key: str, worker: WorkerDep, change: ChangeDep) -> None:
    """Remove a reference. 409 if it is its painting's only one."""
    with worker.store.write(change) as writer:
        writer.remove_reference(key)
