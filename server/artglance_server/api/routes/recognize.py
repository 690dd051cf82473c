"""POST /recognize, and the same with its evidence drawn."""

import base64
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from artglance.arrays import Image
from artglance.imaging.encode import encode_jpeg
from artglance.imaging.photo import Photo
from artglance.imaging.resize import fit
from artglance.options import Find
from artglance_server import limits, recognition
from artglance_server.api import schemas
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import LANG_HELP, preferred_languages
from artglance_server.api.serializers import PaintingSerializer
from artglance_server.api.uploads import PHOTO_BODY, photo_in
from artglance_server.catalogue.rooms import rooms_to_search
from artglance_server.errors import InvalidError
from artglance_server.fields import Room, describe
from artglance_server.ocr import extra
from artglance_server.runtime import side_process
from artglance_server.runtime.request_log import Outcome
from artglance_server.runtime.worker import Worker

router = APIRouter(tags=["recognition"])

SHOWN_SIDE = 1600  # of the photo that /explain sends back, since browsers cannot show a HEIC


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


@router.post("/recognize", response_model=schemas.Recognition, openapi_extra=_DESCRIPTION)
@allow(Access.VISITOR, limits.PHOTO_BYTES)
async def recognize(request: Request) -> Response:
    """Name the painting in a photo, sent as the multipart field `image` or as the whole body.

    The parameters may be form fields too. An unknown painting is a 200 with no matches.
    The photo is neither stored nor logged.
    """
    # FastPath calls this directly, so it can take no parameter but the request.
    body, request.scope["outcome"] = await _answer(request, draw=False)
    return Response(body, media_type="application/json")


@router.post("/explain", response_model=schemas.Explanation, openapi_extra=_DESCRIPTION)
@allow(Access.ADMIN, limits.PHOTO_BYTES)
async def explain(request: Request) -> Response:
    """As /recognize, with a picture of why the photo matched or did not. Never counted."""
    body, _ = await _answer(request, draw=True)
    return Response(body, media_type="application/json")


async def _answer(request: Request, draw: bool) -> tuple[bytes, Outcome]:
    """Receive the photo, and queue it for a thread."""
    scope, headers = request.scope, request.scope["headers_by_name"]
    worker: Worker = scope["worker"]
    question = _question(scope["query_string"])
    worker.photos_arriving = True
    visitor = scope["caller"].role is Access.VISITOR
    lane = worker.visitors if visitor else worker.museum
    lane.frames.admit()

    size = 0
    try:
        # Not request.stream(): an asynchronous generator measurably slows each photo.
        chunks, more = [], True
        while more:
            message = await request.receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            chunks.append(message["body"])
            size, more = size + len(chunks[-1]), message["more_body"]
            lane.hold(len(chunks[-1]), size)
        data, fields = photo_in(b"".join(chunks), headers.get(b"content-type", b""))
        chunks.clear()
        if fields:
            question = _question(b"%b&%b" % (scope["query_string"], urlencode(fields).encode()))
        if question.read_label:
            extra.require_extra()
        pool = lane.large if size > limits.FRAME_BYTES or data[:2] != b"\xff\xd8" else lane.frames
        if draw or question.read_label:
            pool = lane.slow
        wishes = question.lang or headers.get(b"accept-language", b"").decode("latin-1")
        job = question, wishes, data, visitor, draw
        if pool is worker.visitors.slow:
            return await pool.run(side_process.run, _reply, *job)
        return await pool.run(_reply, worker, *job)
    finally:
        lane.held_bytes -= size


def _reply(
    worker: Worker, question: Question, wishes: str, data: bytes, visitor: bool, draw: bool
) -> tuple[bytes, Outcome]:
    photo = Photo(data, limits.PUBLIC_PHOTO_PIXELS if visitor else limits.PHOTO_PIXELS)
    label_search = worker.text_search if question.read_label else None
    recognizer = worker.recognizer()
    rooms = rooms_to_search(recognizer.collection, question.room, may_list=not visitor)
    answer = recognition.recognize(recognizer, photo, question.find, rooms, label_search)

    languages = preferred_languages(wishes, worker.settings.language)
    serializer = PaintingSerializer(worker.secret)
    reply = answer.to_dict(lambda painting: serializer.public(painting, languages))
    reply["stale"] = worker.stale
    if draw:
        reply["picture"] = _data_url(answer.draw(worker.store))
        reply["photo"] = _data_url(fit(photo.rgb(SHOWN_SIDE), SHOWN_SIDE))
        reply["not_on_view"] = [
            match.to_dict(serializer.public) | {"status": status}
            for match, status in recognition.not_on_view(worker.store, photo, question.find)
        ]
        if reply["not_on_view"]:
            reply["hint"] = None  # nothing is wrong with the photo
    found = [match.painting for match in answer.result.matches]
    outcome = Outcome(found, reply["revision"], rooms, question.count, reply["timings_ms"])
    return to_json(reply), outcome


def _data_url(pixels: Image) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(encode_jpeg(pixels)).decode()}"
