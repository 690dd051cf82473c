"""Uploading recordings, and playing them."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import SerializerDep, WorkerDep
from artglance_server.api.routes.pictures import check_signature
from artglance_server.catalogue import cards
from artglance_server.catalogue.recordings import add_recording, recording_file
from artglance_server.errors import NotFoundError
from artglance_server.fields import RECORDING_NAME
from artglance_server.store.recordings import MEDIA_TYPES

router = APIRouter(tags=["cards"])

_BINARY = {"schema": {"type": "string", "format": "binary"}}
_AUDIO = {"content": dict.fromkeys(MEDIA_TYPES.values(), _BINARY)}
_UPLOAD = {"required": True, "content": {"application/octet-stream": _BINARY}}


class Recording(BaseModel):
    name: str = Field(description="For an `audio` field of the painting or of one of its details.")
    url: str


@router.post(
    "/recordings",
    status_code=201,
    response_model=Recording,
    openapi_extra={"requestBody": _UPLOAD},
)
@allow(Access.ADMIN, limits.RECORDING_BYTES)
async def upload_recording(
    request: Request, painting_id: str, worker: WorkerDep, serializer: SerializerDep
) -> Any:
    """Store an MP3, M4A or Ogg file, sent as the whole body. It is in use once a field names it."""
    worker.slow_pool.admit()
    name = await worker.slow_pool.run(
        add_recording, worker.store, painting_id, await request.body()
    )
    return {"name": name, "url": serializer.recording_url(name)}


@router.get("/recordings/{name}", response_class=Response, responses={200: _AUDIO, 206: _AUDIO})
@allow(Access.OPEN)
async def get_recording(
    worker: WorkerDep,
    serializer: SerializerDep,
    name: Annotated[str, Path()],
    code: str = "",
    signature: str = "",
    by: str = "",
    until: int = 0,
) -> Response:
    """A recording or a range of it, by a URL from another reply. That stands in for a key."""
    await worker.refresh()
    if by:
        check_signature(
            worker, serializer.signature(name, "audio", by, until), signature, by, until
        )
    else:
        found = await run_in_threadpool(lambda: cards.by_label(worker.collection(), [code]))
    if not (RECORDING_NAME.fullmatch(name) and (by or (found and name in found[0].recordings()))):
        raise NotFoundError("That recording is no longer offered. Ask for the painting again.")
    path = await run_in_threadpool(recording_file, worker.store, name)
    headers = {"Cache-Control": "private, max-age=3600", "ETag": f'"{name}"'}
    return FileResponse(path, headers=headers, media_type=MEDIA_TYPES[path.suffix[1:]])
