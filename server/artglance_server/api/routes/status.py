"""Health and metrics."""

from importlib.metadata import version
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import WorkerDep
from artglance_server.ocr import extra

router = APIRouter(tags=["status"])

_VERSION, _READS_LABELS = version("artglance"), extra.installed()


class Health(BaseModel):
    status: Literal["ok", "stale"] = Field(description="`stale` while the database is unavailable.")
    revision: int
    paintings: int = Field(description="Those that are not hidden.")
    public: bool = Field(description="Whether /recognize works without a key.")
    public_browse: bool = Field(description="Whether browsing and the keypad do.")
    reads_labels: bool
    language: str | None = Field(description="That of the untranslated text, if it is known.")
    method: str
    version: str


@router.get("/health")
@allow(Access.OPEN)
async def health(worker: WorkerDep) -> Health:
    """200 once the server can recognize. It waits for no queue."""
    collection = await worker.latest_collection(timeout=0.5)
    return Health(
        status="stale" if worker.stale else "ok",
        revision=collection.revision,
        paintings=len(collection.paintings),
        public=worker.settings.public,
        public_browse=worker.settings.public_browse,
        reads_labels=_READS_LABELS,
        language=worker.settings.language,
        method=collection.method.name,
        version=_VERSION,
    )


@router.get("/metrics", response_class=PlainTextResponse)
@allow(Access.ADMIN)
def metrics(worker: WorkerDep) -> bytes:
    """Metrics in Prometheus's text format, summed over this server's workers."""
    worker.collection()
    worker.request_log.catch_up()
    worker.update_gauges()
    return worker.metrics.render()
