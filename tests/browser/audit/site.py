"""The site on a thread of the test's own process, so that it sees the test's database."""

import mimetypes
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.conf import settings
from django.db import connections
from django.http import HttpResponse
from django.test import Client

from tests.access.test_walk import body_of


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.database, self.one_at_a_time = connections["default"], threading.Lock()
        self.client, self.prepared, self.active_at = Client(), {}, 0.0

    def show(self, client, address, response):
        """The next request for `address` gets `response`. The others are made as `client`."""
        with self.one_at_a_time:
            self.client, self.prepared = client, {address: response}

    def answer(self, method, address, body, content_type):
        with self.one_at_a_time:
            connections["default"] = self.database
            response = self.prepared.pop(address, None)
            if response is None:
                response = self.client.generic(method, address, body, content_type)
            content = body_of(response)
            self.active_at = time.monotonic()
        return response, content

    def is_quiet(self, for_s):
        return not self.one_at_a_time.locked() and time.monotonic() - self.active_at > for_s

    def handle_error(self, request, client_address):
        """Leaving a page drops its requests. Any other fault shows in the browser's console."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path.startswith(settings.STATIC_URL):
            response = static_file(self.path)
            content = response.content
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            content_type = self.headers.get("Content-Type", "")
            response, content = self.server.answer(self.command, self.path, body, content_type)
        self.send_response(response.status_code)
        response["Content-Length"] = len(content)
        for name, value in response.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def static_file(address):
    path = settings.ASSETS_DIR / address.partition("?")[0].lstrip("/")
    if not path.is_file():
        return HttpResponse(status=404)
    kept = {"Cache-Control": "max-age=3600, immutable"}
    return HttpResponse(path.read_bytes(), mimetypes.guess_type(path)[0], headers=kept)


@contextmanager
def serving():
    with Site() as site:
        site.database.inc_thread_sharing()
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
            with site.one_at_a_time:
                site.database.dec_thread_sharing()
