"""POST /recognize, and the same with its evidence drawn."""

import base64
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from artglance.images import encode_jpeg
from artglance.options import Find
from artglance.photo import Photo
from artglance_server import limits, recognizing, schemas, text
from artglance_server.access import Access, allow
from artglance_server.errors import InvalidError
from artglance_server.fields import Room, describe
from artglance_server.routes import LANG_HELP, languages_of
from artglance_server.service import Service
from artglance_server.text.finder import finder_of
from artglance_server.uploads import PHOTO_BODY, photo_of

router = APIRouter(tags=["recognition"])

VISITORS_SHARE = 0.5  # of the queue, so that phones cannot crowd out the museum's own kiosks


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


async def _answer(request: Request, question: Question, *, draw: bool = False) -> dict[str, Any]:
    service: Service = request.scope["service"]
    visitor = request.scope["caller"].role is Access.VISITOR
    languages = languages_of(request, question.lang)
    if question.read_label:
        text.require_extra()

    def work(data: bytes) -> dict[str, Any]:
        photo = Photo(data, limits.PUBLIC_PHOTO_PIXELS if visitor else limits.PHOTO_PIXELS)
        collection = service.collection()
        read_label = service.part(finder_of).read_label if question.read_label else None
        answer = recognizing.recognize(collection, photo, question.find, question.room, read_label)
        reply = answer.to_dict(lambda painting: service.cards.public(painting, languages))
        if draw:
            picture = base64.b64encode(encode_jpeg(answer.draw(service.store))).decode()
            reply["picture"] = f"data:image/jpeg;base64,{picture}"
        reply["stale"] = service.stale
        return reply

    pool = service.slow if draw or question.read_label else service.fast
    share = VISITORS_SHARE if visitor else 1
    pool.admit(share)
    async with photo_of(request) as data:
        pool.admit(share)
        return await pool.run(work, data)


@router.post("/recognize", response_model=schemas.Recognition, openapi_extra=_DESCRIPTION)
@allow(Access.VISITOR, body="photo")
async def recognize(request: Request) -> Response:
    """Name the painting in a photo, sent as the multipart field `image` or as the whole body.

    An unknown painting is a 200 with no matches. The photo is neither stored nor logged.
    """
    service: Service = request.scope["service"]
    question = _question(request.scope["query_string"])
    service.photos_arriving = True
    reply = await _answer(request, question)
    found = [match["painting"]["id"] for match in reply["matches"]]
    if question.count:
        service.tally.note(found, question.room)
    service.metrics.note_photo(bool(found), reply["timings_ms"])
    return Response(to_json(reply), media_type="application/json")


@router.post("/explain", response_model=schemas.Explanation, openapi_extra=_DESCRIPTION)
@allow(Access.ADMIN, body="photo")
async def explain(request: Request) -> Response:
    """As /recognize, with a picture of why the photo matched or did not. Never counted."""
    reply = await _answer(request, _question(request.scope["query_string"]), draw=True)
    return Response(to_json(reply), media_type="application/json")
