"""What routes take as parameters. RouteGuard has put the worker and the caller in the scope."""

from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, Query, Request

from artglance_server import limits
from artglance_server.api.serializers import PaintingSerializer
from artglance_server.runtime.authenticator import Caller
from artglance_server.runtime.worker import Worker
from artglance_server.store import Change, Filter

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


def admin_page(
    worker: Worker, serializer: PaintingSerializer, chosen: Filter, offset: int, limit: int
) -> Any:
    records, total = worker.store.page(chosen, offset, limit)
    items = [serializer.admin(record) for record in records]
    return {"items": items, "total": total, "offset": offset, "limit": limit}


async def _worker(request: Request) -> Worker:
    worker: Worker = request.scope["worker"]
    return worker


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _change(request: Request) -> Change:
    """What the request writes under. The reply names it in a header."""
    change = request.scope["change"] = Change(request.scope["caller"].name)
    return change


async def _serializer(request: Request) -> PaintingSerializer:
    return PaintingSerializer(request.scope["worker"].secret, request.scope["caller"].key_id)


async def _languages(
    request: Request, lang: Annotated[str, Query(description=LANG_HELP)] = ""
) -> tuple[str, ...]:
    wishes = lang or request.headers.get("accept-language", "")
    return preferred_languages(wishes, request.scope["worker"].settings.language)


WorkerDep = Annotated[Worker, Depends(_worker)]
CallerDep = Annotated[Caller, Depends(_caller)]
ChangeDep = Annotated[Change, Depends(_change)]
SerializerDep = Annotated[PaintingSerializer, Depends(_serializer)]
LanguagesDep = Annotated[tuple[str, ...], Depends(_languages)]
Offset = Annotated[int, Query(ge=0, le=limits.OFFSET)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)]
Rooms = Annotated[list[str], Query(max_length=limits.PAGE_SIZE, default_factory=list)]
