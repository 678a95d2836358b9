"""Creates a FastAPI application with the shared security, error responses and static files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from starlette.middleware import Middleware

from hanoi_robot.web.error_responses import ERROR_HANDLERS, ErrorBody
from hanoi_robot.web.security import SecurityMiddleware, SitePolicy

_SHARED_FILES = Path(__file__).with_name("static")
_MEDIA_TYPES = {  # Spelt out, since Windows may call a script text/plain, which browsers refuse.
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


def create_app(title: str, policy: SitePolicy, openapi_url: str | None = None) -> FastAPI:
    """Return a web app with no routes yet, which enforces `policy` and gives errors as JSON."""
    return FastAPI(
        title=title,
        version="1",
        openapi_url=openapi_url,
        docs_url=None,  # Both kinds of docs page load their scripts from the internet.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        middleware=[Middleware(SecurityMiddleware, policy=policy)],
        exception_handlers=ERROR_HANDLERS,
        responses={
            "default": {
                "model": ErrorBody,
                "description": "The request was refused and changed nothing.",
            }
        },
    )


def add_static_files(app: FastAPI, index: Path, folders: Mapping[str, Path]) -> None:
    """Serve `index` at `/`, and the files of each folder under its URL prefix, such as `/page/`.

    The style and the scripts that all pages share are served under `/web/`.
    Each file that exists now gets a route of its own, so no URL can lead to any other file.
    """
    app.add_route("/", partial(_send_file, index))
    for prefix, folder in {"/web/": _SHARED_FILES, **folders}.items():
        for path in folder.rglob("*"):
            if path.suffix in _MEDIA_TYPES:
                url = prefix + path.relative_to(folder).as_posix()
                app.add_route(url, partial(_send_file, path))


async def _send_file(path: Path, _: Request) -> Response:
    """Answer a request with a file, under the media type of its suffix."""
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])


def responding_with(media_type: str) -> dict[str, Any]:
    """Return the decorator options for a route whose successful response is not JSON."""
    content = {media_type: {"schema": {"type": "string"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}
