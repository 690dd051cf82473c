"""The HTTP calls. The app takes `router` from every module here."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from starlette.types import ASGIApp

from artglance_server import limits
from artglance_server.api.auth import Caller, Endpoint
from artglance_server.runtime.worker import Worker
from artglance_server.store import Filter

LANG_HELP = "A language tag such as `it`. Wins over Accept-Language."


@lru_cache(256)
def preferred_languages(wishes: str, own_language: str | None) -> tuple[str, ...]:
    """The translations to try, from `lang=` or an Accept-Language header."""
    weighted = []
    for wish in wishes[:200].lower().split(",")[:20]:
        tag, _, weight = wish.replace(" ", "").partition(";q=")
        try:
            weighted.append((float(weight or 1), tag.replace("_", "-")))
        except ValueError:
            continue
    tags = [
        tag for weight, tag in sorted(weighted, key=lambda pair: -pair[0]) if weight > 0 and tag
    ]
    # The untranslated text may be in the visitor's first language. Unless the operator has said
    # which language it is in, a translation into their second could be a step down.
    if own_language is None:
        return tuple(tags[:1])
    own = (at for at, tag in enumerate(tags) if tag.split("-")[0] == own_language.split("-")[0])
    return tuple(tags[: next(own, len(tags)) + 1])


def answered_by(app: ASGIApp) -> Callable[[Endpoint], Endpoint]:
    """Let a plain ASGI app answer a route. The decorated function only describes it."""

    def mark(endpoint: Endpoint) -> Endpoint:
        endpoint.asgi = app  # type: ignore[attr-defined]
        return endpoint

    return mark


def admin_page(service: Worker, caller: Caller, chosen: Filter, offset: int, limit: int) -> Any:
    records, total = service.store.page(chosen, offset, limit)
    items = [service.cards.admin(record, caller) for record in records]
    return {"items": items, "total": total, "offset": offset, "limit": limit}


async def _service(request: Request) -> Worker:
    service: Worker = request.scope["service"]
    return service


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _languages(
    request: Request, lang: Annotated[str, Query(description=LANG_HELP)] = ""
) -> tuple[str, ...]:
    wishes = lang or request.headers.get("accept-language", "")
    return preferred_languages(wishes, request.scope["service"].settings.language)


WorkerDep = Annotated[Worker, Depends(_service)]
CallerDep = Annotated[Caller, Depends(_caller)]
LanguagesDep = Annotated[tuple[str, ...], Depends(_languages)]
Offset = Annotated[int, Query(ge=0, le=limits.OFFSET)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)]
Rooms = Annotated[list[str], Query(max_length=limits.PAGE_SIZE, default_factory=list)]
