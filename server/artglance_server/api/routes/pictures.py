"""Pictures, for whoever holds a signed URL."""

import hmac
import time

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import SerializerDep, WorkerDep
from artglance_server.catalogue.pictures import Size
from artglance_server.errors import ForbiddenError

router = APIRouter(tags=["references"])

_JPEG = {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}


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
    expected = serializer.signature(key, size, by, until)
    if not hmac.compare_digest(signature.encode(), expected.encode()):
        raise ForbiddenError(
            "That picture's signature is wrong. Use a URL from a reply, unchanged."
        )
    await worker.refresh()
    if by:
        if time.time() > until or not worker.authenticator.knows(by):
            raise ForbiddenError("That picture's URL has expired. Ask for the painting again.")
        jpeg = await run_in_threadpool(worker.pictures.jpeg, key, size)
    else:
        jpeg = await run_in_threadpool(
            lambda: worker.pictures.public_jpeg(worker.collection(), key, size)
        )
    return Response(
        jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
    )
