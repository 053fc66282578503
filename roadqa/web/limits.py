"""Django spools a whole request body to disk before any of its own limits applies."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from roadqa.web.outages import answer_to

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
        received, has_answered = 0, False

        async def send_noted(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            return {"type": "http.disconnect"} if received > self.max_bytes else message

        try:
            await self.application(scope, receive_counted, send_noted)
        except OSError as error:
            # Spooling comes before any of Django's own handling of errors.
            if has_answered or (answer := answer_to(error)) is None:
                raise
            await _send_error(send, answer.status, answer.as_dict())
            return
        if received > self.max_bytes:
            await self._refuse(send)

    async def _refuse(self, send: Send) -> None:
        message = (
            f"One request may carry {self.max_bytes / 1024**2:g} MB. Drop larger files on the "
            "project's page, or use `roadqa send` or a tus client with chunks of 8 MB."
        )
        await _send_error(send, 413, {"code": "request_too_large", "message": message})


async def _send_error(send: Send, status: int, error: dict[str, str]) -> None:
    body = json.dumps({"error": error}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
