"""The ASGI application: its routers, with each route behind its own rule."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from artglance.errors import ArtglanceError
from artglance_server import logs
from artglance_server.api.auth import rule_of
from artglance_server.api.error_replies import handle_error
from artglance_server.api.middleware import FastPath, RequestRecorder, RouteGuard, Watchdog
from artglance_server.api.routes import (
    cards,
    docs,
    history,
    imports,
    keys,
    pages,
    paintings,
    pictures,
    recognize,
    recordings,
    references,
    rooms,
    search,
    status,
    sync,
    usage,
)
from artglance_server.runtime import side_process
from artglance_server.runtime.processes import single_threaded
from artglance_server.runtime.worker import Worker
from artglance_server.settings import load_settings

ROUTERS = (
    cards.router,
    docs.router,
    history.router,
    imports.router,
    keys.router,
    pages.router,
    paintings.router,
    pictures.router,
    recognize.router,
    recordings.router,
    references.router,
    rooms.router,
    search.router,
    status.router,
    sync.router,
    usage.router,
)


def all_routes() -> list[APIRoute]:
    """Only plain routes are served, since nothing else can have a rule."""
    return [route for router in ROUTERS for route in router.routes if isinstance(route, APIRoute)]


def create_app() -> ASGIApp:
    """One worker's application, set up from the environment. Call it once in a process."""
    settings = load_settings()
    logs.configure(settings.log_level)
    single_threaded()
    worker, watchdog = Worker(settings), Watchdog()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        gc.freeze()  # or every full collection walks the libraries and the catalogue again
        watchdog.sweep()
        yield
        await asyncio.to_thread(side_process.stop)
        await asyncio.to_thread(worker.close)

    app = FastAPI(
        openapi_url=None,  # routes/docs.py serves it, under a rule like any other
        lifespan=lifespan,
        exception_handlers=dict.fromkeys(
            (Exception, ArtglanceError, HTTPException, RequestValidationError), handle_error
        ),
        redirect_slashes=False,
    )
    for route in all_routes():
        route.app = RouteGuard(route.app, rule_of(route.endpoint), worker, watchdog)
        app.router.routes.append(route)
    photos = next(route for route in all_routes() if route.endpoint is recognize.recognize)
    served = RequestRecorder(FastPath(app, photos, worker, watchdog), worker.request_log)
    if not settings.cors_origins:
        return served
    return CORSMiddleware(
        served,
        allow_origins=[origin.rstrip("/") for origin in settings.cors_origins],
        allow_methods=["*"],
        allow_headers=["Authorization", "Content-Type", "If-Match"],
        expose_headers=["Retry-After", "ETag", "Artglance-Change"],
    )
