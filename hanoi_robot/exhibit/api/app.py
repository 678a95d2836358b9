"""The exhibit's web application: the API, the page and the drawing's scripts."""

import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from fastapi import FastAPI

from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.exhibit.api import (
    appearance_routes,
    backup_routes,
    camera_routes,
    staff_routes,
    table_routes,
    teaching_door,
    visitor_routes,
)
from hanoi_robot.exhibit.api.stream import Broadcast
from hanoi_robot.exhibit.backup.contents import RigFile
from hanoi_robot.exhibit.logo import LARGEST_LOGO_BYTES
from hanoi_robot.exhibit.pin import StaffLogin
from hanoi_robot.exhibit.service import ExhibitService
from hanoi_robot.view import SCRIPTS, geometry_json
from hanoi_robot.web.app import add_static_files, create_app
from hanoi_robot.web.security import SitePolicy
from hanoi_robot.web.server import serving

API = "/api/v1"
PAGE = Path(__file__).parents[1] / "page"
URGENT_PATHS = (f"{API}/staff/stop", f"{API}/pause")
LARGER_BODIES = {
    f"{API}{appearance_routes.LOGO_UPLOAD_PATH}": LARGEST_LOGO_BYTES,
    f"{API}/staff/settings": 32 * 1024,  # Room for every setting at its longest.
}


@contextmanager
def serving_exhibit(
    service: ExhibitService,
    listener: socket.socket,
    host_names: Iterable[str] = (),
    *,
    watch_only: bool = False,
    rig_file: RigFile | None = None,
) -> Iterator[Callable[[ExhibitService], None]]:
    """Serve the exhibit until the block ends. Yield a function that switches to another service.

    The server answers to this computer's own name, and to `host_names`. `rig_file` goes into the
    staff's backups.
    """
    own_name = socket.gethostname()
    names = [own_name, f"{own_name}.local", *host_names]
    app = build_app(service, names, watch_only=watch_only, rig_file=rig_file)
    with serving(app, listener, URGENT_PATHS):
        yield partial(_attach, app)


def build_app(
    service: ExhibitService,
    host_names: list[str],
    *,
    watch_only: bool,
    rig_file: RigFile | None = None,
) -> FastAPI:
    """Return the exhibit's web app. With `watch_only`, other computers may not pause or play."""
    policy = SitePolicy(host_names, larger_bodies=LARGER_BODIES)
    app = create_app("hanoi-robot exhibit", policy, f"{API}/openapi.json")
    app.state.watch_only = watch_only
    app.state.rig_file = rig_file
    app.state.teaching_door = teaching_door.TeachingDoor(host_names, WallClock())
    app.mount(teaching_door.PREFIX, app.state.teaching_door)
    _attach(app, service)
    app.include_router(visitor_routes.routes, prefix=API)
    app.include_router(appearance_routes.routes, prefix=API)
    app.include_router(staff_routes.login_routes, prefix=f"{API}/staff")
    app.include_router(staff_routes.routes, prefix=f"{API}/staff")
    app.include_router(backup_routes.routes, prefix=f"{API}/staff")
    app.include_router(camera_routes.routes, prefix=API)
    app.include_router(table_routes.routes, prefix=API)
    add_static_files(app, PAGE / "index.html", {"/page/": PAGE, "/view/": SCRIPTS})
    return app


def _attach(app: FastAPI, service: ExhibitService) -> None:
    """Send all further requests to `service`. As after a restart, staff must sign in again."""
    app.state.geometry = geometry_json(service.drawn_rig, service.disk_colours)
    app.state.service = service
    app.state.broadcast = Broadcast(service)
    app.state.login = StaffLogin(WallClock())
