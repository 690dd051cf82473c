"""A painting's fields, and what each may hold."""

import datetime
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any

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
)

from artglance.painting import TRANSLATABLE
from artglance.text import normal_name
from artglance_server import limits
from artglance_server.errors import InvalidError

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


def _translation(texts: dict[str, str]) -> dict[str, str]:
    if unknown := sorted(set(texts) - set(TRANSLATABLE)):
        raise ValueError(f"{unknown[0]!r} has no translations; use {', '.join(TRANSLATABLE)}")
    return {name: text for name, text in texts.items() if text}


Translation = Annotated[dict[ExtraName, Text], AfterValidator(_translation)]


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
    extra: dict[ExtraName, Text] = Field(
        default_factory=dict,
        max_length=limits.EXTRA_FIELDS,
        description="Free fields. Private, unless the operator names them as public.",
    )
    translations: Annotated[
        dict[Language, Translation],
        AfterValidator(lambda languages: {tag: texts for tag, texts in languages.items() if texts}),
    ] = Field(default_factory=dict, max_length=limits.LANGUAGES)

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
