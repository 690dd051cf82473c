"""The kiosk and admin pages. They hold no data, so they need no key."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from artglance_server.api.auth import Access, allow

router = APIRouter(tags=["pages"])

WEB = Path(__file__).parents[2] / "web"
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' blob: data:",  # a chosen photo; an explanation or a QR code
    "media-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # no text can be turned into markup
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "Cache-Control": "no-cache",  # revalidate, so that an upgrade never mixes old and new modules
    "Permissions-Policy": "camera=(self), microphone=(), geolocation=()",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

# The Windows registry often calls .js plain text, which browsers refuse to run as a module.
mimetypes.add_type("text/javascript", ".js")
_files = StaticFiles(directory=WEB)


async def _serve(path: str, request: Request) -> Response:
    response = await _files.get_response(path, request.scope)
    response.headers.update(HEADERS)
    return response


@router.get("/", include_in_schema=False)
@allow(Access.OPEN)
async def kiosk(request: Request) -> Response:
    return await _serve("kiosk.html", request)


@router.get("/admin", include_in_schema=False)
@allow(Access.OPEN)
async def admin(request: Request) -> Response:
    return await _serve("admin.html", request)


# A service worker may only act for pages at or below its own address.
@router.get("/offline.js", include_in_schema=False)
@allow(Access.OPEN)
async def service_worker(request: Request) -> Response:
    return await _serve("kiosk/offline.js", request)


@router.get("/static/{path:path}", include_in_schema=False)
@allow(Access.OPEN)
async def static(path: str, request: Request) -> Response:
    return await _serve(path, request)


class PairingLink(BaseModel):
    link: str = Field(
        pattern=r"^https?://[!-~]+$",
        max_length=2000,
        examples=["https://museum.example/#key=KEY&room=12&lang=it"],
    )


class PairingCode(BaseModel):
    picture: str = Field(description="The QR code, as a data: URL of an SVG picture.")


@router.post("/pairing-code", summary="Draw a kiosk's pairing link as a QR code")
@allow(Access.ADMIN)
def pairing_code(pairing: PairingLink) -> PairingCode:
    """The link travels in the body because it holds a key, which must stay out of logs."""
    import segno

    code = segno.make_qr(pairing.link)
    return PairingCode(picture=code.svg_data_uri(scale=8, light="white"))
