"""Reading uploads. A visitor's photo stays in memory; a curator's scans may spool to disk."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.datastructures import UploadFile
from starlette.requests import Request

from artglance.errors import ImageError
from artglance_server import limits
from artglance_server.errors import InvalidError
from artglance_server.store.database import translate_errors

_BINARY = {"type": "string", "format": "binary"}
IMAGES = {"type": "array", "items": _BINARY, "minItems": 1}


def form_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    """A multipart body, for the OpenAPI description of a route that parses its own."""
    schema = {"type": "object", "properties": properties, "required": required}
    return {"required": True, "content": {"multipart/form-data": {"schema": schema}}}


PHOTO_BODY = form_schema({"image": _BINARY}, ["image"])
PHOTO_BODY["content"]["application/octet-stream"] = {"schema": _BINARY}


_BOUNDARY = re.compile(rb'boundary=(?:"([^"]+)"|([^;\s]+))', re.IGNORECASE)
_PART_NAME = re.compile(
    rb'\r\n(?i:content-disposition:\s*form-data\s*(?:;(?:"[^"]*"|[^";\r])*)*?;\s*name=)'
    rb'("?)(\w+)\1 *(?:;|\r|$)'
)
_MOST_PARTS, _LONGEST_PART_HEADERS, _LONGEST_FIELD = 20, 2048, 2048


def photo_in(body: bytes, content_type: bytes) -> tuple[bytes, list[tuple[bytes, bytes]]]:
    """The multipart field `image`, or else the whole body; and the form's other fields.

    Starlette's parser spools a large photo to disk. Calling python-multipart directly takes more
    code than this, and about 1.6 times as long for a kiosk's frame.
    """
    if content_type[:10].lower() != b"multipart/":
        return body, []
    if boundary := _BOUNDARY.search(content_type):
        delimiter = b"\r\n--" + (boundary[1] or boundary[2])
        images: list[slice] = []
        others: list[tuple[bytes, bytes]] = []
        end = body.find(delimiter[2:]) - 2  # the first has no line break before it
        for _ in range(_MOST_PARTS if end >= -2 else 0):
            headers = end + len(delimiter)
            if body[headers : headers + 2] == b"--":
                if len(images) == 1:
                    return body[images[0]], others
                raise ImageError(
                    f"The form has {len(images)} fields called `image`. Send one photo in one."
                )
            gap = body.find(b"\r\n\r\n", headers, headers + _LONGEST_PART_HEADERS)
            end = body.find(delimiter, gap + 2)
            if gap < 0 or end < 0:
                break
            named = _PART_NAME.search(body, headers, gap)
            if named and named[2] == b"image":
                images.append(slice(gap + 4, end))
            elif named:
                others.append((named[2], body[gap + 4 : min(end, gap + _LONGEST_FIELD)]))
    raise InvalidError(
        "The body is not the short multipart form that its Content-Type promises. "
        "Let your HTTP library set that header, or send the photo as the whole body."
    )


@asynccontextmanager
async def form_of(request: Request) -> AsyncIterator[tuple[dict[str, str], list[UploadFile]]]:
    """A curator's form: its text fields, and the files in its `image` and `video` fields."""
    with translate_errors():
        form = await request.form(max_files=limits.REFERENCES, max_fields=limits.EXTRA_FIELDS)
    try:
        texts, images = {}, []
        for name, value in form.multi_items():
            if isinstance(value, str) == (name in ("image", "video")):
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
