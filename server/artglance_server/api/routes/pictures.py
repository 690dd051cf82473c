"""Pictures, for whoever holds a signed URL."""

import hmac
import time

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import SerializerDep, WorkerDep
from artglance_server.catalogue.pictures import Size
from artglance_server.errors import ForbiddenError
from artglance_server.runtime.worker import Worker

router = APIRouter(tags=["references"])

_JPEG = {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}


def check_signature(worker: Worker, expected: str, signature: str, by: str, until: int) -> None:
    """An admin's URL, which is `by` a key, also ends with that key or at its time."""
    if not hmac.compare_digest(signature.encode(), expected.encode()):
        raise ForbiddenError("That URL's signature is wrong. Use a URL from a reply, unchanged.")
    if by and (time.time() > until or not worker.authenticator.knows(by)):
        raise ForbiddenError("That URL has expired. Ask for the painting again.")


@router.get("/pictures/{key}", response_class=Response, responses={200: _JPEG})
@allow(Access.OPEN)
async def get_picture(
    worker: WorkerDep,
    serializer: SerializerDep,
    key: str,
    size: Size = "card",
    signature: str = "",
    by: str = "",
    until: int = 0,
) -> Response:
    """A picture, by a URL from another reply. Its signature stands in for a key."""
    await worker.refresh()
    check_signature(worker, serializer.signature(key, size, by, until), signature, by, until)
    if by:
        jpeg = await run_in_threadpool(worker.pictures.jpeg, key, size)
    else:
        jpeg = await run_in_threadpool(
            lambda: worker.pictures.public_jpeg(worker.collection(), key, size)
        )
    return Response(
        jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
    )
