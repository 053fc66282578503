"""A stream's socket. Each message is a batch, and is answered as HTTP would answer it."""

import asyncio
from typing import Any, cast

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.urls import path

from roadqa.jobs.handshakes import bearer_in, from_own_page, headers_of, user_of
from roadqa.jobs.sockets import ACCESS_ENDED
from roadqa.projects.access import enter
from roadqa.projects.models import Role
from roadqa.results.streams.opening import Sender
from roadqa.uploads.streams.devices import device_of_token
from roadqa.uploads.streams.models import Stream
from roadqa.uploads.streams.protocol import Rebuff, StreamBatch, parsed
from roadqa.uploads.streams.storing import store_batch
from roadqa.web.outages import answer_to
from workers.refusals import Refusal

RECHECK_EVERY_S = 2.0


class StreamSocket(AsyncJsonWebsocketConsumer):
    watch: "asyncio.Task[None] | None" = None
    has_ended = False

    async def connect(self) -> None:
        self.headers = headers_of(self.scope)
        if not (from_own_page(self.headers) and await database_sync_to_async(self._stream)()):
            await self.close()
            return
        await self.accept()
        self.watch = asyncio.create_task(self._end_with_access())

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self.watch:
                self.watch.cancel()

    async def receive(self, text_data: Any = None, bytes_data: Any = None, **kwargs: Any) -> None:
        if self.has_ended:
            return
        answer = await self._answer(bytes_data or (text_data or "").encode())
        if answer is None:
            await self._end()
        elif not self.has_ended:
            await self.send_json(answer)

    async def _end_with_access(self) -> None:
        """A device that says nothing must not keep its socket past its token either."""
        while True:
            await asyncio.sleep(RECHECK_EVERY_S)
            if not await database_sync_to_async(self._stream)():
                return await self._end()

    async def _end(self) -> None:
        if not self.has_ended:
            self.has_ended = True
            await self.close(ACCESS_ENDED)

    @database_sync_to_async
    def _answer(self, text: bytes) -> dict[str, Any] | None:
        if (stream := self._stream()) is None:
            return None
        number = None
        try:
            number = (batch := parsed(StreamBatch, text)).number
            return store_batch(stream, batch)
        except Refusal as refusal:
            status = refusal.status if isinstance(refusal, Rebuff) else 400
            return {"number": number, "status": status, "error": refusal.as_dict()}
        except Exception as error:
            if (answer := answer_to(error)) is None:
                raise
            return {"number": number, "status": answer.status, "error": answer.as_dict()}

    def _stream(self) -> Stream | None:
        ids = self.scope["url_route"]["kwargs"]
        device = device_of_token(bearer_in(self.headers) or "")
        if (user := device.made_by if device else user_of(self.headers)) is None:
            return None
        try:
            access = enter(user, ids["project_id"], Role.TECHNICIAN)
        except (Http404, PermissionDenied):
            return None
        return Sender(access, device).streams.filter(pk=ids["stream_id"]).first()


routes: list[Any] = [
    path("ws/projects/<int:project_id>/streams/<int:stream_id>/", cast(Any, StreamSocket.as_asgi()))
]
