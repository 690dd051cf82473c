"""Reading uploads. A visitor's photo stays in memory; a curator's scans may spool to disk."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.datastructures import UploadFile
from starlette.requests import Request

from artglance.errors import ImageError
from artglance_server import limits
from artglance_server.errors import BusyError, InvalidError
from artglance_server.store.database import plain_errors

_BINARY = {"type": "string", "format": "binary"}
IMAGES = {"type": "array", "items": _BINARY, "minItems": 1}


def form_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    """A multipart body, for the OpenAPI description of a route that parses its own."""
    schema = {"type": "object", "properties": properties, "required": required}
    return {"required": True, "content": {"multipart/form-data": {"schema": schema}}}


PHOTO_BODY = form_schema({"image": _BINARY}, ["image"])
PHOTO_BODY["content"]["application/octet-stream"] = {"schema": _BINARY}


@asynccontextmanager
async def photo_of(request: Request) -> AsyncIterator[bytes]:
    """The multipart field `image`, or else the whole body, counted against the worker's memory."""
    service, chunks, size = request.scope["service"], [], 0
    try:
        async for chunk in request.stream():
            chunks.append(chunk)
            size += len(chunk)
            service.upload_bytes += len(chunk)
            if service.upload_bytes > limits.UPLOAD_MEMORY:
                raise BusyError("The server is receiving too many large photos. Try again.")
        photo = b"".join(chunks)
        chunks.clear()
        content_type = request.headers.get("content-type", "")
        if content_type.lower().startswith("multipart/"):
            photo = _image_part(photo, content_type)
        yield photo
    finally:
        service.upload_bytes -= size


def _image_part(body: bytes, content_type: str) -> bytes:
    headers: list[bytes] = []
    pieces: list[bytes] = []
    images: list[bytes] = []
    parts = 0

    def end_part() -> None:
        nonlocal parts
        parts += 1
        if parts > 20:
            raise InvalidError("The form has too many fields. Send only `image`.")
        if any(parse_options_header(value)[1].get(b"name") == b"image" for value in headers):
            images.append(b"".join(pieces))
        headers.clear()
        pieces.clear()

    callbacks: Any = {
        "on_header_value": lambda data, start, end: headers.append(data[start:end]),
        "on_part_data": lambda data, start, end: pieces.append(data[start:end]),
        "on_part_end": end_part,
    }
    try:
        MultipartParser(parse_options_header(content_type)[1][b"boundary"], callbacks).write(body)
    except (FormParserError, KeyError):
        raise InvalidError(
            "The body is not the multipart form that its Content-Type promises. "
            "Let your HTTP library set that header, or send the photo as the whole body."
        ) from None
    if len(images) != 1:
        raise ImageError(
            f"The form has {len(images)} fields called `image`. Send one photo in one."
        )
    return images[0]


@asynccontextmanager
async def form_of(request: Request) -> AsyncIterator[tuple[dict[str, str], list[UploadFile]]]:
    """A curator's form: its text fields, and the files in its `image` fields."""
    with plain_errors():
        form = await request.form(max_files=limits.REFERENCES, max_fields=limits.EXTRA_FIELDS)
    try:
        texts, images = {}, []
        for name, value in form.multi_items():
            if isinstance(value, str) == (name == "image"):
                raise InvalidError(
                    "Send pictures as files in the field `image`, and all else as text: "
                    "curl -F image=@painting.jpg -F title=..."
                )
            if isinstance(value, str):
                texts[name] = value
            else:
                images.append(value)
        if not images:
            raise InvalidError("Send a multipart form with a picture: curl -F image=@painting.jpg")
        yield texts, images
    finally:
        await form.close()


def contents(images: list[UploadFile]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and bytes, read only when its turn comes."""
    return ((image.filename or "", image.file.read()) for image in images)
