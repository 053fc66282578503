"""Django's ASGI handler, for a site whose middleware and views are all synchronous."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest

MOST_IDLE_THREADS = 16


class OneThreadHandler(ASGIHandler):
    """Django's own returns to the event loop around each view and each `process_view`.

    On a busy server every such turn waits for the interpreter's lock. It also starts a thread for
    each request, which costs as much as a small page does.
    """

    def __init__(self) -> None:
        super().__init__()
        self._idle: list[ThreadPoolExecutor] = []

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        thread = self._idle.pop() if self._idle else ThreadPoolExecutor(1)
        async with ThreadSensitiveContext(executor=thread):
            await super().__call__(scope, receive, send)
        # After an exception it may hold a connection, and so ends with its request.
        if len(self._idle) < MOST_IDLE_THREADS:
            self._idle.append(thread)

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> Any:
        return await sync_to_async(self.get_response)(request)
