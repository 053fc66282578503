"""The site: static files, Django and live sockets, with a limit on every request's size."""

import os
from importlib import import_module
from threading import Thread
from typing import Any

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "roadqa.settings")
django.setup(set_prefix=False)

from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from servestatic import ServeStaticASGI  # noqa: E402

from roadqa.jobs.queue import wake_worker  # noqa: E402
from roadqa.jobs.sockets import sockets  # noqa: E402
from roadqa.results.streams.sockets import routes as stream_routes  # noqa: E402
from roadqa.web.ceilings import SocketCeiling  # noqa: E402
from roadqa.web.handler import OneThreadHandler  # noqa: E402
from roadqa.web.limits import BodyLimit  # noqa: E402
from roadqa.web.observing import CountSockets  # noqa: E402
from roadqa.web.policy import add_to_static_file  # noqa: E402

django_application = OneThreadHandler()
static_files = ServeStaticASGI(
    django_application,
    root=settings.ASSETS_DIR / "static",
    prefix=settings.STATIC_URL,
    # Looks on the disk each time, so that a new front-end build needs no restart.
    autorefresh=True,
    allow_all_origins=False,
    add_headers_function=add_to_static_file,
    immutable_file_test=f"^{settings.STATIC_URL}dist/assets/",
)


async def site(scope: Any, receive: Any, send: Any) -> None:
    is_static = scope["path"].startswith(settings.STATIC_URL)
    await (static_files if is_static else django_application)(scope, receive, send)


application = ProtocolTypeRouter(
    {
        "http": BodyLimit(site, settings.MAX_REQUEST_BYTES),
        "websocket": SocketCeiling(CountSockets(URLRouter([*stream_routes, *sockets.routes]))),
    }
)

# Otherwise the first visitor would wait for imports.
import_module(settings.ROOT_URLCONF)


def started_application() -> ProtocolTypeRouter:
    """For a web process. Its first message takes 0.1 s, which no upload should wait for."""
    Thread(target=wake_worker, args=["quick"], daemon=True).start()
    return application
