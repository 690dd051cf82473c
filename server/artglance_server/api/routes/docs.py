"""The OpenAPI description, and Swagger UI to read it with. Nothing comes from the internet."""

from importlib.metadata import version
from importlib.resources import files
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.routing import APIRoute

from artglance_server.api.auth import Access, allow, rule_of
from artglance_server.api.schemas import ErrorReply

router = APIRouter(include_in_schema=False)

DESCRIPTION = """Point a camera at a painting and learn at once which one it is.

Press **Authorize** and paste a key. Every error has the same shape, with a stable `code`."""


def describe_api(routes: list[APIRoute]) -> dict[str, Any]:
    schema = get_openapi(
        title="Artglance", version=version("artglance"), description=DESCRIPTION, routes=routes
    )
    components = schema["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    error = ErrorReply.model_json_schema(ref_template="#/components/schemas/{model}")
    components["schemas"] |= error.pop("$defs") | {"ErrorReply": error}
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorReply"}}}
    for route in (route for route in routes if route.include_in_schema):
        access = rule_of(route.endpoint).access
        for method in route.methods or ():
            operation = schema["paths"][route.path_format][method.lower()]
            operation["responses"].pop("422", None)
            operation["responses"] |= {
                "4XX": {"description": "The request is at fault.", "content": content},
                "5XX": {
                    "description": "Busy, database unavailable or disk full.",
                    "content": content,
                },
            }
            if access is not Access.OPEN:
                role = max(access, Access.KIOSK).name.lower()
                operation["security"] = [{"key": []}]
                operation["description"] = f"{route.description}\n\nLeast role: `{role}`."
    return schema


@router.get("/openapi.json")
@allow(Access.OPEN)
def openapi(request: Request) -> JSONResponse:
    app = request.app
    app.openapi_schema = app.openapi_schema or describe_api(app.routes)
    return JSONResponse(app.openapi_schema)


@router.get("/docs")
@allow(Access.OPEN)
async def docs() -> HTMLResponse:
    return get_swagger_ui_html(
        openapi_url="/openapi.json",
        title="Artglance API",
        swagger_js_url="/docs/swagger-ui-bundle.js",
        swagger_css_url="/docs/swagger-ui.css",
        swagger_favicon_url="data:,",
        swagger_ui_parameters={"validatorUrl": None},
    )


@router.get("/docs/{asset}")
@allow(Access.OPEN)
def docs_asset(asset: Literal["swagger-ui-bundle.js", "swagger-ui.css"]) -> FileResponse:
    return FileResponse(str(files("fastapi_offline") / "static" / asset))
