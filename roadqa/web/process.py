"""The web process: `python -m roadqa.web.process SOCKET [CERT KEY]`, started by `roadqa serve`."""

import socket
import sys

import uvicorn

from roadqa.children import end_with_parent
from roadqa.web.meters import start_as
from roadqa.web.sqlite.base import keep_connections

if __name__ == "__main__":
    end_with_parent()
    start_as("web")
    keep_connections(16)
    certificate, key = sys.argv[2:] or (None, None)
    config = uvicorn.Config(
        "roadqa.asgi:started_application",
        factory=True,
        lifespan="off",
        log_config=None,
        ssl_certfile=certificate,
        ssl_keyfile=key,
        # Paths can hold one-time links.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        # Longer than clients and proxies keep an idle connection, so they never use a closed one.
        timeout_keep_alive=75,
        # Above a stream's largest batch, so that one a little too large is told so.
        ws_max_size=2 * 1024**2,
        # Events are short, and each would be compressed anew for every socket.
        ws_per_message_deflate=False,
    )
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
