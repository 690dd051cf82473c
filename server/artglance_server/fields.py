"""A painting's fields, and what each may hold."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal, NotRequired

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    with_config,
)
from typing_extensions import TypedDict

from artglance.painting import DETAIL_TEXTS, SPOKEN, TRANSLATABLE
from artglance.text import normal_name
from artglance_server import limits
from artglance_server.errors import InvalidError

RECORDING_NAME = re.compile(r"[0-9a-f]{32}\.(mp3|m4a|ogg)")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character; remove it")
    return text


def _name(text: str) -> str:
    if _CONTROLS.search(text):
        raise ValueError("it holds a line break or another control character; remove it")
    return normal_name(text)


def _addressable(text: str) -> str:
    if {".", ".."} & set(text.split("/")):
        raise ValueError("no URL can hold '.' or '..' alone or between slashes; choose another")
    return text


def _blank_is_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _up_to(length: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, max_length=length)


_NotEmpty = StringConstraints(min_length=1)
Line = Annotated[str, _up_to(limits.LINE_LENGTH), AfterValidator(_storable)]
Text = Annotated[str, _up_to(limits.TEXT_LENGTH), AfterValidator(_storable)]
Room = Annotated[str, _up_to(limits.NAME_LENGTH), AfterValidator(_name)]
Name = Annotated[str, _up_to(limits.NAME_LENGTH), _NotEmpty, AfterValidator(_name)]
ExtraName = Annotated[str, _up_to(limits.NAME_LENGTH), _NotEmpty, AfterValidator(_storable)]
PaintingId = Annotated[
    str, _up_to(limits.ID_LENGTH), _NotEmpty, AfterValidator(_name), AfterValidator(_addressable)
]
Day = Annotated[datetime.date | None, BeforeValidator(_blank_is_none)]
Language = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}$", to_lower=True)
]


def _recording(name: str) -> str:
    if name and not RECORDING_NAME.fullmatch(name):
        raise ValueError("it must be the name that the recording got when it was uploaded")
    return name


def _filled(values: Any) -> Any:
    return {name: value for name, value in values.items() if value}


def _translating(names: Sequence[str]) -> Callable[[Any], Any]:
    def check(languages: dict[str, dict[str, str]]) -> Any:
        for texts in languages.values():
            if unknown := sorted(set(texts) - set(names)):
                raise ValueError(f"{unknown[0]!r} has no translations; use {', '.join(names)}")
            _recording(texts.get("audio", ""))
        return _filled({tag: _filled(texts) for tag, texts in languages.items()})

    return check


def _enclosing(points: list[list[float]]) -> list[list[float]]:
    if any(min(axis) == max(axis) for axis in zip(*points, strict=True)):
        raise ValueError("it encloses nothing; draw a larger one")
    return points


def _plain_word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


RecordingName = Annotated[Line, AfterValidator(_recording)]
Translations = Annotated[dict[Language, dict[ExtraName, Text]], Field(max_length=limits.LANGUAGES)]
Share = Annotated[float, Field(ge=0, le=1)]
Point = Annotated[list[Share], Field(min_length=2, max_length=2)]
LabelNumber = Annotated[int, Field(ge=1, le=limits.LABEL_NUMBER)]


@with_config(ConfigDict(extra="forbid", coerce_numbers_to_str=True))
class Detail(TypedDict):
    """A marked part of a work. Its outline is in shares of the card picture's sides."""

    title: Annotated[Line, _NotEmpty]
    text: NotRequired[Text]
    outline: Annotated[
        list[Point],
        Field(min_length=3, max_length=limits.OUTLINE_POINTS),
        AfterValidator(_enclosing),
    ]
    audio: NotRequired[RecordingName]
    transcript: NotRequired[Text]
    translations: NotRequired[Annotated[Translations, AfterValidator(_translating(DETAIL_TEXTS))]]
    picture: NotRequired[
        Annotated[Line, Field(description="The reference that it is on, if not the card's.")]
    ]


def _tidy(detail: Detail) -> Any:
    """One spelling for one detail, so that saving it again is no change."""
    anchor = {"picture": detail["picture"]} if "picture" in detail else {}
    return {"title": "", "text": ""} | _filled(detail) | anchor


class PaintingFields(BaseModel):
    """All that a curator says about a painting."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    title: Line = ""
    artist: Line = ""
    date: Line = ""
    medium: Line = ""
    room: Room = ""
    description: Text = ""
    link: Line = ""
    credit: Line = ""
    rights: Line = ""
    show_from: Day = Field(None, description="The first day on which it is matched.")
    show_until: Day = Field(None, description="The last day on which it is matched.")
    hidden: bool = Field(False, description="Never matched, shown or synced.")
    picture_forbidden: bool = Field(False, description="Recognized, but shown with no picture.")
    dimensions: Line = ""
    alt_text: Line = Field("", description="Describes the picture to those who cannot see it.")
    shape: Annotated[Literal["", "flat", "round"], BeforeValidator(_plain_word)] = Field(
        "", description="Blank to have it inferred."
    )
    close_ups: Annotated[bool | None, BeforeValidator(_blank_is_none)] = Field(
        None, description="Whether small parts of it are recognized. Null to go by `dimensions`."
    )
    label_number: Annotated[LabelNumber | None, BeforeValidator(_blank_is_none)] = Field(
        None, description="What visitors type on the keypad. Printing its label gives it one."
    )
    audio: RecordingName = Field("", description="The name that POST /recordings replied with.")
    transcript: Text = ""
    details: list[Annotated[Detail, AfterValidator(_tidy)]] = Field(
        default_factory=list, max_length=limits.DETAILS
    )
    extra: dict[ExtraName, Text] = Field(
        default_factory=dict,
        max_length=limits.EXTRA_FIELDS,
        description="Free fields. Private, unless the operator names them as public.",
    )
    translations: Annotated[Translations, AfterValidator(_translating(TRANSLATABLE + SPOKEN))] = (
        Field(default_factory=dict)
    )

    @field_validator("show_until")
    @classmethod
    def _dates_in_order(cls, last: Day, info: ValidationInfo) -> Day:
        if last and (first := info.data.get("show_from")) and last < first:
            raise ValueError("it is before show_from; swap them")
        return last


def _problems(errors: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """Pydantic's complaints by field, never repeating a long input."""
    return {
        ".".join(str(part)[:40] for part in error["loc"] if part not in ("body", "query")): (
            error["msg"].removeprefix("Value error, ")
        )
        for error in errors[:5]
    }


def describe(errors: Sequence[Mapping[str, Any]]) -> str:
    """The same as one sentence."""
    problems = _problems(errors).items()
    return "; ".join(f"{place}: {text}" if place else text for place, text in problems) + "."


def check_fields(values: Mapping[str, Any]) -> PaintingFields:
    try:
        return PaintingFields.model_validate(values)
    except ValidationError as error:
        raise InvalidError(describe(error.errors()), _problems(error.errors())) from None


_ID, _NAME = TypeAdapter[str](PaintingId), TypeAdapter[str](Name)


def _check(kind: TypeAdapter[str], text: str, what: str) -> str:
    try:
        return kind.validate_python(text)
    except ValidationError as error:
        problem = describe(error.errors())
        raise InvalidError(f"{what}: {problem}", {what: problem.rstrip(".")}) from None


def check_id(text: str) -> str:
    return _check(_ID, text, "id")


def check_name(text: str, what: str = "name") -> str:
    return _check(_NAME, text, what)


def fold(text: str) -> str:
    """Text without case or accents, for comparing with what someone typed."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(1 << 16)
def natural_order(name: str) -> str:
    """A sort key that puts "Room 2" before "Room 10", and passes over an opening quote."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), re.sub(r"^\W+", "", fold(name)))


def room_key(room: str) -> str:
    """The same for all the ways of typing one room's name."""
    return " ".join(normal_name(room).casefold().split())
