"""POST /recognize, and the same with its evidence drawn. Plain ASGI, for speed."""

import base64
from functools import lru_cache, partial
from urllib.parse import parse_qsl

from fastapi import APIRouter
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from artglance.imaging.encode import encode_jpeg
from artglance.imaging.photo import Photo
from artglance.options import Find
from artglance_server import limits, recognition
from artglance_server.api import schemas
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import LANG_HELP, answered_by, preferred_languages
from artglance_server.api.uploads import PHOTO_BODY, photo_in
from artglance_server.errors import BusyError, InvalidError
from artglance_server.fields import Room, describe
from artglance_server.ocr import extra
from artglance_server.runtime.request_log import Outcome
from artglance_server.runtime.worker import Worker
from artglance_server.search.finder import finder_of

router = APIRouter(tags=["recognition"])

VISITORS_SHARE = 0.5  # of the queue, so that phones cannot crowd out the museum's own kiosks
# A JPEG up to this size decodes in milliseconds. Anything else may take a second, so it queues
# apart from the kiosks' frames.
FRAME_BYTES = limits.MB


class Question(BaseModel):
    find: Find = Field("main", description="The painting the photo is of, or all in view.")
    room: list[Room] = Field([], description="Search only this room. May be repeated.")
    lang: str = Field("", description=LANG_HELP)
    read_label: bool = Field(False, description="Also read the wall label. Slow.")
    count: bool = Field(True, description="False leaves this photo out of the daily counts.")


# Parsed here, not by FastAPI: a kiosk asks the same thing all day, so the answer can be kept.
@lru_cache(256)
def _question(query: bytes) -> Question:
    pairs = parse_qsl(query.decode(errors="replace"))
    rooms = [value for name, value in pairs if name == "room" and value.strip()]
    try:
        return Question.model_validate(dict(pairs) | {"room": rooms})
    except ValidationError as error:
        raise InvalidError(describe(error.errors())) from None


_DESCRIPTION = {
    "requestBody": PHOTO_BODY,
    "parameters": [
        {"in": "query", "name": name, "description": schema.pop("description"), "schema": schema}
        for name, schema in Question.model_json_schema()["properties"].items()
    ],
}


def _work(
    service: Worker, scope: Scope, question: Question, data: bytes, draw: bool
) -> tuple[bytes, Outcome]:
    headers, visitor = dict(scope["headers"]), scope["caller"].role is Access.VISITOR
    wishes = question.lang or headers.get(b"accept-language", b"").decode("latin-1")
    languages = preferred_languages(wishes, service.settings.language)

    photo = Photo(data, limits.PUBLIC_PHOTO_PIXELS if visitor else limits.PHOTO_PIXELS)
    read_label = service.part(finder_of).read_label if question.read_label else None
    answer = recognition.recognize(
        service.collection(), photo, question.find, question.room, read_label
    )

    reply = answer.to_dict(lambda painting: service.cards.public(painting, languages))
    reply["stale"] = service.stale
    if draw:
        picture = base64.b64encode(encode_jpeg(answer.draw(service.store))).decode()
        reply["picture"] = f"data:image/jpeg;base64,{picture}"
    found = [match.painting.id for match in answer.result.matches]
    return to_json(reply), Outcome(found, question.room, question.count, reply["timings_ms"])


async def _answer(scope: Scope, receive: Receive, send: Send, draw: bool = False) -> None:
    service: Worker = scope["service"]
    question = _question(scope["query_string"])
    if question.read_label:
        extra.require_extra()
    service.photos_arriving = True
    pool = service.slow if draw or question.read_label else service.fast
    share = VISITORS_SHARE if scope["caller"].role is Access.VISITOR else 1
    pool.admit(share)

    chunks, size, more = [], 0, True
    try:
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            chunks.append(message["body"])
            size, more = size + len(chunks[-1]), message["more_body"]
            service.upload_bytes += len(chunks[-1])
            if service.upload_bytes > limits.UPLOAD_MEMORY:
                raise BusyError("The server is receiving too many large photos. Try again.")
        data = photo_in(b"".join(chunks), dict(scope["headers"]).get(b"content-type", b""))
        chunks.clear()
        if pool is service.fast and (size > FRAME_BYTES or data[:2] != b"\xff\xd8"):
            pool = service.large
        pool.admit(share)
        body, outcome = await pool.run(_work, service, scope, question, data, draw)
    finally:
        service.upload_bytes -= size

    if not draw:
        scope["outcome"] = outcome
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})


@router.post("/recognize", response_model=schemas.Recognition, openapi_extra=_DESCRIPTION)
@allow(Access.VISITOR, body="photo")
@answered_by(_answer)
def recognize() -> None:
    """Name the painting in a photo, sent as the multipart field `image` or as the whole body.

    An unknown painting is a 200 with no matches. The photo is neither stored nor logged.
    """


@router.post("/explain", response_model=schemas.Explanation, openapi_extra=_DESCRIPTION)
@allow(Access.ADMIN, body="photo")
@answered_by(partial(_answer, draw=True))
def explain() -> None:
    """As /recognize, with a picture of why the photo matched or did not. Never counted."""
