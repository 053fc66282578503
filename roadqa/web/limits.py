"""Django spools a whole request body to disk before any of its own limits applies."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from roadqa.web import policy

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class BodyLimit:
    """Refuses a body past `max_bytes`: unread if its length is declared, else once it is over."""

    def __init__(self, application: Callable[..., Awaitable[None]], max_bytes: int):
        self.application = application
        self.max_bytes = max_bytes

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if int(dict(scope["headers"]).get(b"content-length", 0)) > self.max_bytes:
            await self._refuse(send)
            return
        received = 0

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            return {"type": "http.disconnect"} if received > self.max_bytes else message

        await self.application(scope, receive_counted, send)
        if received > self.max_bytes:
            await self._refuse(send)

    async def _refuse(self, send: Send) -> None:
        message = (
            f"One request may carry {self.max_bytes / 1024**2:g} MB. Drop larger files on the "
            "project's page, or use `roadqa send` or a tus client with chunks of 8 MB."
        )
        body = json.dumps({"error": {"code": "request_too_large", "message": message}}).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        headers.append((b"content-security-policy", policy.INERT.encode()))
        await send({"type": "http.response.start", "status": 413, "headers": headers})
        await send({"type": "http.response.body", "body": body})
