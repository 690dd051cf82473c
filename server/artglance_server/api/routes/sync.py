"""Bundles for edge devices, and the deltas that keep them current."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from artglance.formats.container import stored_checksum
from artglance.rooms import normal_rooms
from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import CallerDep, Rooms, WorkerDep
from artglance_server.catalogue.bundles import (
    Spool,
    check_bundle_rooms,
    contents_digest,
    make_bundle,
    make_delta,
)
from artglance_server.catalogue.recordings import with_recordings
from artglance_server.fields import check_name
from artglance_server.runtime.worker import Worker
from artglance_server.store import Head
from artglance_server.store.deltas import Window

router = APIRouter(tags=["edge"])

_BINARY = "application/octet-stream"
_FILE = {"content": {_BINARY: {"schema": {"type": "string", "format": "binary"}}}}
_RESUMABLE: dict[int | str, dict[str, Any]] = {
    200: _FILE,
    206: {"description": "The rest of it, for `Range: bytes=N-` with `If-Range: ETAG`.", **_FILE},
}
_CHUNK_BYTES = 256 * 1024  # the default of 64 KB costs over three times the processor time
Audio = Annotated[bool, Query(description="Carry the recordings too.")]


def _text(description: str) -> Any:
    return Query(description=description, max_length=limits.NAME_LENGTH)


@router.get("/bundle", response_class=Response, responses=_RESUMABLE)
@allow(Access.EDGE)
async def get_bundle(
    worker: WorkerDep,
    room: Rooms,
    allow_empty: Annotated[bool, Query(description="Accept a room with no painting.")] = False,
    audio: Audio = False,
) -> Response:
    """What is on view from today to two days ahead, as one file for offline recognition."""
    store, live, rooms = worker.store, worker.live, normal_rooms(room)
    if rooms and not allow_empty:
        snapshot = await run_in_threadpool(live.catch_up)
        check_bundle_rooms(snapshot.collection, rooms, Window.from_today())
    file = await worker.slow_pool.run(
        Spool(store).file_for,
        ["bundle", rooms, audio],
        lambda: with_recordings(store, make_bundle(store, live.catch_up(), rooms), audio),
    )
    return _download(file, "artglance.bundle")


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
    worker: WorkerDep,
    caller: CallerDep,
    since: Annotated[str, _text("The cursor in the device's bundle.")],
    room: Rooms,
    audio: Audio = False,
    vocabulary: Annotated[str, _text("The id of the bundle's vocabulary.")] = "",
    device: Annotated[str, _text("The device's name. The default is its key's.")] = "",
    serial: Annotated[str, _text("Tells apart devices that have the same name.")] = "",
) -> Response:
    """What has changed since a bundle was made. `room` must be as it was for the bundle."""
    store, rooms = worker.store, normal_rooms(room)
    name = check_name(device.strip() or caller.name, "device name")
    head = await run_in_threadpool(store.head)
    if since == Window.from_today().cursor(head) and head.vocabulary in (None, vocabulary):
        await run_in_threadpool(_record_sync, worker, head, name, serial, rooms)
        return Response(status_code=204, headers={"Cache-Control": "no-store"})
    file = await worker.slow_pool.run(
        Spool(store).file_for,
        ["delta", since, vocabulary, rooms, audio],
        lambda: with_recordings(store, make_delta(store, since, vocabulary, rooms), audio),
    )
    return _download(file, "artglance.delta")


def _record_sync(worker: Worker, head: Head, name: str, serial: str, rooms: Sequence[str]) -> None:
    snapshot = worker.live.follow()
    # If the catalogue has just changed, what the device holds is no longer at hand.
    known = snapshot.head.cursor == head.cursor
    contents = contents_digest(snapshot.collection, rooms) if known else ""
    worker.store.devices.record(name, head.revision, rooms, serial, contents)


def _download(path: Path, name: str) -> FileResponse:
    """The tag is the file's own checksum, so a download can resume on any replica."""
    with path.open("rb") as file:
        tag = stored_checksum(file)[:16].hex()
    headers = {"ETag": f'"{tag}"', "Cache-Control": "no-store, no-transform"}
    response = FileResponse(path, headers=headers, media_type=_BINARY, filename=name)
    response.chunk_size = _CHUNK_BYTES
    return response
