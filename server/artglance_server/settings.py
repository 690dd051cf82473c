"""What an operator can set, by ARTGLANCE_* variables."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from artglance_server.errors import InvalidError
from artglance_server.fields import Language

ENV_PREFIX = "ARTGLANCE_"


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return value


CommaList = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True)

    data: Path = Path("artglance-data")
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    workers: int = Field(1, ge=1, le=256)
    queue: int = Field(64, ge=2)

    public: bool = False
    # A hundred phones behind one address, each sending a frame a second.
    public_rate: int = Field(6000, ge=1)
    public_fields: CommaList = []
    cors_origins: CommaList = []
    trusted_proxies: CommaList = ["127.0.0.1", "::1"]

    language: Language | None = None

    chores: bool = True
    log_level: Literal["debug", "info", "warning", "error"] = "info"


def load_settings(**options: Any) -> Settings:
    """Settings from the environment, under those command-line `options` that were given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = f"{ENV_PREFIX}{first['loc'][0]}".upper()
        raise InvalidError(f"{name}, or its option, is wrong: {first['msg']}.") from None
