"""The touch page, for a browser on the station itself."""

import json
import mimetypes
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from roadqa.cli.bench.stages import Order, Station
from roadqa.web import policy

PAGE_FILES = {f"/{path.name}": path for path in Path(__file__).with_name("page").iterdir()}
LARGEST_BODY_BYTES = 4096
OWN_NAMES = ("127.0.0.1", "localhost")


class PageServer(ThreadingHTTPServer):
    def __init__(self, station: Station, port: int):
        super().__init__(("127.0.0.1", port), _Handler)
        self.station = station


class _Handler(BaseHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        station, path = self.server.station, self.path.partition("?")[0]
        if not self._is_for_us():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == "/state":
            self._answer_with_state()
        elif path == "/overlay.jpg" and (overlay := station.overlay):
            self._answer(overlay, "image/jpeg")
        elif file := PAGE_FILES.get("/index.html" if path == "/" else path):
            self._answer(file.read_bytes(), mimetypes.guess_type(file)[0] or "text/plain")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        # Another site's page can post a form here, but not JSON.
        if not self._is_for_us() or self.headers.get_content_type() != "application/json":
            return self.send_error(HTTPStatus.FORBIDDEN)
        station = self.server.station
        try:
            size = max(0, min(int(self.headers.get("Content-Length", 0)), LARGEST_BODY_BYTES))
            order = Order.model_validate_json(self.rfile.read(size))
        except ValueError:
            return self.send_error(HTTPStatus.BAD_REQUEST)
        acts = {
            "/start": lambda: station.start(order),
            "/new": station.new_test,
            "/shut-down": station.shut_down,
        }
        if self.path not in acts:
            return self.send_error(HTTPStatus.NOT_FOUND)
        acts[self.path]()
        return self._answer_with_state()

    def _is_for_us(self) -> bool:
        return self.headers.get("Host", "").partition(":")[0] in OWN_NAMES

    def _answer_with_state(self) -> None:
        self._answer(json.dumps(self.server.station.state()).encode(), "application/json")

    def _answer(self, content: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Security-Policy", policy.for_page())
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """The page asks several times a second."""
