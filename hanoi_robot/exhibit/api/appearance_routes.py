"""The routes for a museum's own languages and logo."""

import asyncio

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from hanoi_robot.exhibit.api.dependencies import CurrentService
from hanoi_robot.exhibit.api.staff_routes import require_staff
from hanoi_robot.exhibit.languages import LanguageCatalogue, available_languages
from hanoi_robot.web.app import responding_with

PNG = "image/png"
LOGO_UPLOAD_PATH = "/staff/logo"
_STAFF_ONLY = [Depends(require_staff)]
_PNG_BODY = {"requestBody": {"required": True, "content": {PNG: {"schema": {"type": "string"}}}}}

routes = APIRouter(tags=["appearance"])


@routes.get("/languages")
def get_languages() -> LanguageCatalogue:
    """Return the page's texts in every language, and what is wrong with the museum's files."""
    return available_languages()


@routes.get("/logo", **responding_with(PNG))
async def get_logo(service: CurrentService) -> Response:
    """Return the museum's logo."""
    picture = service.settings_store.logo.picture
    if picture is None:
        raise HTTPException(404, "There is no logo")
    return Response(picture, media_type=PNG)


@routes.put(LOGO_UPLOAD_PATH, status_code=204, dependencies=_STAFF_ONLY, openapi_extra=_PNG_BODY)
async def set_logo(request: Request, service: CurrentService) -> None:
    """Make the body, which is a PNG, the logo on every screen."""
    await asyncio.to_thread(service.settings_store.logo.change, await request.body())


@routes.delete(LOGO_UPLOAD_PATH, status_code=204, dependencies=_STAFF_ONLY)
def remove_logo(service: CurrentService) -> None:
    """Take the logo off every screen."""
    service.settings_store.logo.change(None)
