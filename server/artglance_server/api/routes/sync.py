"""Bundles for edge devices, and the deltas that keep them current."""

import os
import re
from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from artglance.rooms import check_rooms, normal_rooms
from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import CallerDep, Rooms, WorkerDep
from artglance_server.catalogue.bundles import Spool, make_bundle, make_delta
from artglance_server.fields import check_name

router = APIRouter(tags=["edge"])

_BINARY = "application/octet-stream"
_FILE = {"content": {_BINARY: {"schema": {"type": "string", "format": "binary"}}}}
_RESUMABLE: dict[int | str, dict[str, Any]] = {
    200: _FILE,
    206: {"description": "The rest of it, for `Range: bytes=N-` with `If-Range: ETAG`.", **_FILE},
}
_DIGEST_BYTES = 32
_PIECE_BYTES = 256 * 1024


def _text(description: str) -> Any:
    return Query(description=description, max_length=limits.NAME_LENGTH)


@router.get("/bundle", response_class=Response, responses=_RESUMABLE)
@allow(Access.EDGE)
async def get_bundle(
    request: Request,
    worker: WorkerDep,
    room: Rooms,
    allow_empty: Annotated[bool, Query(description="Accept a room with no painting.")] = False,
) -> Response:
    """The whole catalogue, or the chosen rooms, as one file for offline recognition."""
    store, live, rooms = worker.store, worker.live, normal_rooms(room)
    if rooms and not allow_empty:
        snapshot = await run_in_threadpool(live.catch_up)
        check_rooms(rooms, snapshot.collection.rooms)
    file = await worker.slow_pool.run(
        Spool(store).open, ["bundle", rooms], lambda: make_bundle(store, live.catch_up(), rooms)
    )
    return _send(file, request, "artglance.bundle")


@router.get(
    "/sync",
    response_class=Response,
    responses={
        **_RESUMABLE,
        204: {"description": "The bundle is current. The device is listed as having synced."},
        410: {"description": "No delta leads from this cursor. Fetch `/bundle`."},
    },
)
@allow(Access.EDGE)
async def get_delta(
    request: Request,
    worker: WorkerDep,
    caller: CallerDep,
    since: Annotated[str, _text("The cursor in the device's bundle.")],
    room: Rooms,
    vocabulary: Annotated[str, _text("The id of the bundle's vocabulary.")] = "",
    device: Annotated[str, _text("The device's name. The default is its key's.")] = "",
) -> Response:
    """What has changed since a bundle was made. `room` must be as it was for the bundle."""
    store, rooms = worker.store, normal_rooms(room)
    name = check_name(device.strip() or caller.name, "device name")
    head = await run_in_threadpool(store.head)
    if since == head.cursor and head.vocabulary in (None, vocabulary):
        await run_in_threadpool(store.devices.record, name, head.revision, rooms)
        return Response(status_code=204, headers={"Cache-Control": "no-store"})
    file = await worker.slow_pool.run(
        Spool(store).open,
        ["delta", since, vocabulary, rooms],
        lambda: make_delta(store, since, vocabulary, rooms),
    )
    return _send(file, request, "artglance.delta")


def _send(file: BinaryIO, request: Request, name: str) -> Response:
    """From an open file, since the spool may drop it at any time.

    The tag is the file's own checksum, so a download can resume on any replica.
    """
    size = file.seek(-_DIGEST_BYTES, os.SEEK_END) + _DIGEST_BYTES
    tag = f'"{file.read()[:16].hex()}"'
    headers = {"ETag": tag, "Accept-Ranges": "bytes", "Cache-Control": "no-store, no-transform"}
    headers["Content-Disposition"] = f'attachment; filename="{name}"'
    asked = re.fullmatch(r"bytes=([0-9]{1,15})-", request.headers.get("range", ""))
    start, status = 0, 200
    if asked and int(asked[1]) < size and request.headers.get("if-range", tag) == tag:
        start, status = int(asked[1]), 206
        headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
    headers["Content-Length"] = str(size - start)
    file.seek(start)

    def pieces() -> Iterator[bytes]:
        with file:
            while piece := file.read(_PIECE_BYTES):
                yield piece

    return StreamingResponse(pieces(), status, headers, _BINARY)
