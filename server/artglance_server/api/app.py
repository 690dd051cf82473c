"""The ASGI application: every route in routes/, each behind its own rule."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from artglance.errors import ArtglanceError
from artglance_server import logs
from artglance_server.api.auth import rule_of
from artglance_server.api.middleware import (
    FastPath,
    RouteGuard,
    Watchdog,
    error_reply,
    reply_for_any,
)
from artglance_server.discovery import modules_in
from artglance_server.errors import InvalidError
from artglance_server.fields import describe
from artglance_server.runtime.processes import single_threaded
from artglance_server.runtime.worker import Worker
from artglance_server.settings import load_settings

_HTTP_ERRORS = {
    404: ("not_found", "There is no such call. /docs lists them."),
    405: ("method_not_allowed", "This path does not take that method. /docs lists the calls."),
}


def all_routes() -> list[APIRoute]:
    """Refuses any route that does not say who may call it."""
    routes = [
        r for module in modules_in("artglance_server.api.routes") for r in module.router.routes
    ]
    for route in routes:
        if not isinstance(route, APIRoute):
            raise RuntimeError(f"{route!r} must be a plain route, so that it can have a rule.")
        rule_of(route.endpoint)
    return routes


async def _handle(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        message = describe(error.errors())
        in_body = any(each["loc"][0] == "body" for each in error.errors())
        if in_body and "json" not in request.headers.get("content-type", ""):
            message = "The body must be JSON, with the header 'Content-Type: application/json'."
        error = InvalidError(message)
    if isinstance(error, HTTPException) and isinstance(error.__cause__, ArtglanceError):
        error = error.__cause__  # FastAPI wraps whatever interrupts the reading of a body
    if not isinstance(error, HTTPException):
        return reply_for_any(error)
    unreadable = ("bad_request", f"{error.detail.rstrip('.')}. /docs shows what to send.")
    code, message = _HTTP_ERRORS.get(error.status_code, unreadable)
    return error_reply(error.status_code, code, message, error.headers)


def create_app() -> ASGIApp:
    """One worker's application, set up from the environment. Call it once in a process."""
    settings = load_settings()
    logs.configure(settings.log_level)
    single_threaded()
    service, watchdog = Worker(settings), Watchdog()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        gc.freeze()  # or every full collection walks the libraries and the catalogue again
        watchdog.sweep()
        yield
        await asyncio.to_thread(service.close)

    app = FastAPI(
        openapi_url=None,  # routes/docs.py serves it, under a rule like any other
        lifespan=lifespan,
        exception_handlers=dict.fromkeys(
            (Exception, ArtglanceError, HTTPException, RequestValidationError), _handle
        ),
        redirect_slashes=False,
    )
    for route in all_routes():
        inner = getattr(route.endpoint, "asgi", route.app)
        route.app = RouteGuard(inner, rule_of(route.endpoint), service, watchdog)
        app.router.routes.append(route)
    photos = next(r for r in app.routes if isinstance(r, APIRoute) and r.path == "/recognize")
    front = FastPath(app, photos, service)
    if not settings.cors_origins:
        return front
    return CORSMiddleware(
        front,
        allow_origins=[origin.rstrip("/") for origin in settings.cors_origins],
        allow_methods=["*"],
        allow_headers=["Authorization", "Content-Type"],
        expose_headers=["Retry-After"],
    )
