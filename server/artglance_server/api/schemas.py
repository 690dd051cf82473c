"""The shapes of replies, for the OpenAPI description."""

import datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from artglance.results import Hint, Reason
from artglance_server.fields import PaintingFields
from artglance_server.shapes import Shape, ShapeSource
from artglance_server.store.visibility import Status

T = TypeVar("T")

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Outline = Annotated[
    list[tuple[Coordinate, Coordinate]],
    Field(
        min_length=4,
        max_length=4,
        description="Corners in pixels: the painting's top left first, clockwise.",
        examples=[[[412, 96], [903, 110], [897, 702], [405, 688]]],
    ),
]


def _example(value: Any, description: str | None = None) -> Any:
    return Field(examples=[value], description=description)


class Problem(BaseModel):
    code: str = _example("not_found", "Stable, for programs.")
    message: str = _example("There is no painting with the id 'e65'. Check the id.")


class ErrorReply(BaseModel):
    error: Problem


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int
    offset: int
    limit: int


class Changed(BaseModel):
    changed: int
    missing: list[str] | None = Field(None, description="The ids that named no painting.")


class Audio(BaseModel):
    name: str
    url: str = Field(description="Needs no key, and answers Range requests.")
    transcript: str
    language: str | None = Field(description="Null for the catalogue's own.")


class CardDetail(BaseModel):
    title: str
    text: str
    outline: list[tuple[float, float]] = Field(
        description="In shares of the card picture's sides. Empty if that does not show it."
    )
    audio: Audio | None
    language: str | None
    translated: list[str]


class DetailInView(BaseModel):
    index: int = Field(description="Its place among the card's `details`.")
    title: str
    outline: list[tuple[float, float]] = Field(description="In pixels of the upright photo.")


class Card(BaseModel):
    """A painting as visitors see it."""

    id: str = _example("SK-A-2344")
    title: str = _example("The Milkmaid")
    artist: str = _example("Johannes Vermeer")
    date: str = _example("c. 1660")
    medium: str = _example("Oil on canvas")
    room: str = _example("2.30")
    description: str = _example("")
    link: str = _example("")
    credit: str = _example("")
    rights: str = _example("Public domain")
    show_from: datetime.date | None = _example(None)
    show_until: datetime.date | None = _example(None)
    extra: dict[str, str] = _example({}, "Only the fields that the operator has made public.")
    language: str | None = _example(None, "The translation that was applied, if any.")
    translated: list[str] = _example([], "The fields that are in `language`.")
    dimensions: str = _example("45.5 x 41 cm")
    alt_text: str = _example("A maid pours milk into a bowl, by a window.")
    audio: Audio | None = _example(None, "In the visitor's language, or else the catalogue's own.")
    details: list[CardDetail] = _example([])
    number: int | None = _example(12, "The one on its label.")
    code: str = _example("x3Jq0_aVb9Lk", "Names it in links, and cannot be guessed.")
    languages: list[str] = _example(["it", "nl"], "The translations that it has.")
    picture_url: str | None = _example("/pictures/5f1c?size=card&signature=9a0e", "Needs no key.")
    thumbnail_url: str | None = _example("/pictures/5f1c?size=thumbnail&signature=77b2")


class Match(BaseModel):
    painting: Card
    confidence: float = _example(0.99)
    outline: list[tuple[int, int]] = _example(
        [[412, 96], [903, 110], [897, 702], [405, 688]],
        "In pixels of the upright photo: the painting's top left first, clockwise.",
    )
    details: list[DetailInView] = _example([], "Those of its details that are in the photo.")


class Suggestion(BaseModel):
    painting: Card
    reason: Reason
    outline: list[tuple[int, int]] | None = None


class Word(BaseModel):
    text: str
    outline: list[tuple[float, float]]


class Reading(Word):
    """A line of text."""

    confidence: float
    words: list[Word]


class Recognition(BaseModel):
    matches: list[Match] = Field(description="The main one first. Empty for an unknown painting.")
    suggestions: list[Suggestion]
    hint: Hint | None = _example(None, "Why nothing matched, when that can be told.")
    width: int = _example(1280)
    height: int = _example(720)
    revision: int = _example(17)
    stale: bool = _example(False, "The database is unavailable; this came from the last snapshot.")
    timings_ms: dict[str, float] = _example({"decode": 1.2, "features": 1.9, "search": 0.8})
    text: list[Reading] = Field([], description="What was read. Only with `read_label=true`.")


class NotOnView(BaseModel):
    painting: Card
    status: Status
    outline: list[tuple[int, int]]


class Explanation(Recognition):
    not_on_view: list[NotOnView] = Field(description="What it would match if that were on view.")
    photo: str = _example("data:image/jpeg;base64,/9j/4AAQ", "The photo, upright and smaller.")
    picture: str = _example("data:image/jpeg;base64,/9j/4AAQ", "The evidence, drawn.")


class Original(BaseModel):
    key: str
    width: int
    height: int
    outline: list[tuple[float, float]] = Field(description="The crop's corners in it.")
    image_url: str


class Reference(BaseModel):
    key: str
    painting_id: str
    width: int
    height: int
    origin: str = Field(description="The file name or URL that it came from.")
    on_card: bool
    rating: int | None = Field(description="0 to 5, or null until its self-test has run.")
    reasons: list[str]
    lookalikes: list[str] = Field(description="Other paintings that it duplicates or resembles.")
    words: str | None = Field(description="What is written in it, or null until it is read.")
    original: Original | None = Field(description="For a crop, the whole picture.")
    work_outline: list[tuple[float, float]] | None = Field(
        description="Where the work lies in it, as shares of its sides. Null if it fills it."
    )
    image_url: str
    thumbnail_url: str


class IndexedAs(BaseModel):
    shape: Shape
    shape_from: ShapeSource
    close_ups: bool
    pending: bool = Field(description="Its pictures are still waiting to be indexed so.")


class AdminPainting(PaintingFields):
    """A painting with everything private."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: str = _example("SK-A-2344")
    work: str = Field(description="Identifies it for good, whatever becomes of its id.")
    code: str = Field(description="Names it in visitors' links.")
    indexed_as: IndexedAs = Field(description="With blank fields inferred.")
    recording_urls: dict[str, str] = Field(description="By the names in its `audio` fields.")
    etag: str = Field(description="For If-Match.")
    status: Status
    near_miss: bool = Field(False, description="A search found it, but it is not what was typed.")
    revision: int = Field(description="The catalogue's revision when it last changed.")
    rating: int | None = Field(description="That of its best reference.")
    lookalikes: list[str]
    picture_url: str | None = Field(description="Null if it was imported with no picture.")
    thumbnail_url: str | None
    references: list[Reference]


class Walk(BaseModel):
    views: int = Field(description="How many frames became references.")
    gap: str = Field(description="Says why a side may be missing. Blank if the walk went round.")


class Enrolled(AdminPainting):
    walk: Walk | None = Field(description="Null unless a video was sent.")
