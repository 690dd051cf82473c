"""Cards without a photo: by id, by a link's code or a label's number. And the labels themselves."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from artglance_server import limits
from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import (
    CallerDep,
    ChangeDep,
    LanguagesDep,
    SerializerDep,
    WorkerDep,
)
from artglance_server.api.schemas import Card
from artglance_server.catalogue import cards
from artglance_server.errors import NotFoundError, UnauthorizedError
from artglance_server.store.guide import code_of
from artglance_server.store.records import lookup_form

router = APIRouter(tags=["cards"])

_ADDRESS = r"^https?://[!-~]+$"
Codes = Query(max_length=limits.CODES, default_factory=list, description="A card's `code`.")


class CardList(BaseModel):
    items: list[Card]


@router.get("/cards", response_model=CardList)
@allow(Access.VISITOR)
def find_cards(
    worker: WorkerDep,
    caller: CallerDep,
    serializer: SerializerDep,
    languages: LanguagesDep,
    code: Annotated[list[str], Codes],
    number: Annotated[int | None, Query(description="The number on a label.")] = None,
) -> Any:
    """The cards that links or a label name, in that order. What is not on view is left out."""
    if number is not None and caller.role < Access.KIOSK and not worker.settings.public_browse:
        raise UnauthorizedError("Finding a work by its number needs a key, or --public-browse.")
    found = cards.by_label(worker.collection(), [*code, number or 0])
    return {"items": [serializer.public(painting, languages) for painting in found]}


@router.get("/cards/{id:path}", response_model=Card)
@allow(Access.BROWSER)
def get_card(id: str, worker: WorkerDep, serializer: SerializerDep, languages: LanguagesDep) -> Any:
    """One painting as visitors see it. 404 unless it is on view."""
    for painting in cards.on_view([worker.collection().paintings.get(lookup_form(id))]):
        return serializer.public(painting, languages)
    raise NotFoundError(f"No painting with the id {id[:200]!r} is on view.")


class Draft(BaseModel):
    painting_id: str = Field(examples=["SK-A-2344"])
    changes: dict[str, Any] = Field({}, description="A merge patch. It is not saved.")


@router.post("/card-preview", response_model=Card)
@allow(Access.ADMIN)
def preview_card(
    draft: Draft, worker: WorkerDep, serializer: SerializerDep, languages: LanguagesDep
) -> Any:
    """The card that visitors would get with these changes, were the painting on view."""
    painting = cards.preview(worker.store, draft.painting_id, draft.changes)
    return serializer.public(painting, languages, for_admin=True)


class Link(BaseModel):
    link: str = Field(pattern=_ADDRESS, max_length=2000, examples=["https://museum.example/"])


class QrCode(BaseModel):
    picture: str = Field(description="The QR code, as a data: URL of an SVG picture.")


@router.post("/qr-code")
@allow(Access.KIOSK)
def draw_qr_code(link: Link) -> QrCode:
    """Draw a link as a QR code. It travels in the body, so that no log holds a visitor's list."""
    return QrCode(picture=qr_code(link.link))


def qr_code(link: str) -> str:
    import segno

    picture: str = segno.make_qr(link).svg_data_uri(scale=8, light="white")
    return picture


class LabelOrder(BaseModel):
    ids: list[str] = Field(max_length=limits.PAGE_SIZE, examples=[["SK-A-2344"]])
    address: str = Field(
        pattern=r'^https?://[!"$-~]+$',
        max_length=200,
        description="That of the visitors' page, as their phones reach it.",
        examples=["https://museum.example/"],
    )


class Label(QrCode):
    id: str
    title: str
    artist: str
    number: int
    link: str


class LabelList(BaseModel):
    items: list[Label]


@router.post("/labels", response_model=LabelList)
@allow(Access.ADMIN)
def make_labels(order: LabelOrder, worker: WorkerDep, change: ChangeDep) -> Any:
    """What to print beside these paintings. Those that have no `label_number` are given one."""
    with worker.store.write(change) as writer:
        records = cards.give_numbers(writer, writer.require_all(order.ids))
    items = []
    for record in records:
        link, fields = f"{order.address}#work={code_of(record.work)}", record.fields
        words = {"title": fields.title, "artist": fields.artist, "number": fields.label_number}
        items.append({"id": record.id, **words, "link": link, "picture": qr_code(link)})
    return {"items": items}
