"""What an operator can set, by ARTGLANCE_* variables."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import from_json
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from artglance.options import Options
from artglance_server.errors import InvalidError
from artglance_server.fields import Language, describe

ENV_PREFIX = "ARTGLANCE_"


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return value


def _parse_json(value: Any) -> Any:
    return from_json(value) if isinstance(value, str) else value


CommaList = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    data: Path = Path("artglance-data")
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    workers: int = Field(1, ge=1, le=256)
    queue: int = Field(64, ge=2)

    public_browse: bool = False
    public: bool = False
    # A hundred phones behind one address, each sending a frame a second.
    public_rate: int = Field(6000, ge=1)
    public_fields: CommaList = []
    cors_origins: CommaList = []
    trusted_proxies: CommaList = ["127.0.0.1", "::1"]

    language: Language | None = None
    matching: Annotated[Options, NoDecode, BeforeValidator(_parse_json)] = Options()

    chores: bool = True
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("public")
    @classmethod
    def _browsing_is_public(cls, public: bool, info: ValidationInfo) -> bool:
        return public or info.data.get("public_browse", False)


def load_settings(**options: Any) -> Settings:
    """Settings from the environment, under those command-line `options` that were given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        setting, *inside = first["loc"]
        problem = describe([{**first, "loc": inside}])
        if first["type"] == "unexpected_keyword_argument":
            known = ", ".join(field.name for field in fields(Options))
            problem = f"there is no {inside[0]!r}. Use {known}."
        name = f"{ENV_PREFIX}{setting}".upper()
        raise InvalidError(f"{name}, or its option, is wrong: {problem}") from None
