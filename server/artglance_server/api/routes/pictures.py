"""Pictures, for whoever holds a signed URL."""

import datetime
import hmac
import time
from functools import lru_cache

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from artglance.imaging.decode import decode_image
from artglance.imaging.encode import encode_jpeg
from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import WorkerDep
from artglance_server.api.serializers import Size
from artglance_server.errors import ForbiddenError, NotFoundError
from artglance_server.runtime.worker import Worker

router = APIRouter(tags=["references"])

_JPEG = {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}


class Pictures:
    """The ones that visitors saw last are kept, since a key's picture never changes."""

    def __init__(self, service: Worker) -> None:
        self._service = service
        self._recent = lru_cache(128)(self._owner_and_jpeg)

    def jpeg(self, key: str, size: Size) -> bytes:
        store = self._service.store
        if size == "thumbnail":
            return store.thumbnail(key)
        master = store.master(key)
        return master if size == "master" else encode_jpeg(decode_image(master, limits.CARD_SIDE))

    def on_a_card(self, key: str, size: Size) -> bytes:
        collection = self._service.collection()
        if collection.has_reference(key):
            owner, jpeg = self._recent(key, size)
            painting = collection.paintings[owner]
            if painting.picture == key and painting.on_view(datetime.date.today().isoformat()):
                return jpeg
        raise NotFoundError("That picture is no longer shown. Ask for the painting again.")

    def _owner_and_jpeg(self, key: str, size: Size) -> tuple[str, bytes]:
        return self._service.store.reference(key).painting_id, self.jpeg(key, size)


@router.get("/pictures/{key}", response_class=Response, responses={200: _JPEG})
@allow(Access.OPEN)
async def get_picture(
    service: WorkerDep,
    key: str,
    size: Size = "card",
    signature: str = "",
    by: str = "",
    until: int = 0,
) -> Response:
    """A picture, by a URL from another reply. Its signature stands in for a key."""
    expected = service.cards.signature(key, size, by, until)
    if not hmac.compare_digest(signature.encode(), expected.encode()):
        raise ForbiddenError(
            "That picture's signature is wrong. Use a URL from a reply, unchanged."
        )
    await service.refresh()
    if by and (time.time() > until or not service.gate.knows(by)):
        raise ForbiddenError("That picture's URL has expired. Ask for the painting again.")
    pictures = service.part(Pictures)
    jpeg = await run_in_threadpool(pictures.jpeg if by else pictures.on_a_card, key, size)
    return Response(
        jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
    )
