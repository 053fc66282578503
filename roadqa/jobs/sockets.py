"""The live socket of a project. It sends what `projects/<id>/events/` answers, as it happens."""

import asyncio
from contextlib import ExitStack, suppress
from typing import Any, cast

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer, AsyncWebsocketConsumer
from channels.routing import URLRouter
from django.http import QueryDict
from django.urls import path, re_path

from roadqa.accounts.models import digest
from roadqa.jobs.api import Place
from roadqa.jobs.events import Batch, events_after
from roadqa.jobs.handshakes import bearer_in, from_own_page, headers_of, session_key_in, user_of
from roadqa.jobs.listeners import Listener
from roadqa.jobs.tail import tail
from roadqa.projects.access import role_of
from roadqa.projects.models import Project

ACCESS_ENDED = 4403


class ProjectSocket(AsyncJsonWebsocketConsumer):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with ExitStack() as self.at_end:
            await super().__call__(scope, receive, send)

    async def connect(self) -> None:
        headers = headers_of(self.scope)
        place = Place(data=QueryDict(self.scope["query_string"]))
        project_id = self.scope["url_route"]["kwargs"]["project_id"]
        is_sound = place.is_valid() and from_own_page(headers)
        admission = is_sound and await _admit(
            project_id, headers, place.validated_data.get("after")
        )
        if not admission:
            await self.close()
            return
        listener, first_batch = admission
        await self.accept()
        await self.send_json(first_batch)
        tail.join(listener)
        self.at_end.callback(tail.leave, listener)
        self.at_end.callback(asyncio.create_task(self._pass_on(listener)).cancel)

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """Clients have nothing to say."""

    async def _pass_on(self, listener: Listener) -> None:
        # The server raises these for a connection that has just closed.
        with suppress(OSError, RuntimeError):
            while batch := await listener.next_batch():
                spread_ms = tail.spread_ms(listener.project_id)
                await self.send_json({**batch, "spread_ms": spread_ms} if spread_ms else batch)
            tail.leave(listener)
            await self.close(ACCESS_ENDED)


@database_sync_to_async
def _admit(
    project_id: int, headers: dict[str, str], after: int | None
) -> tuple[Listener, Batch] | None:
    """Access is checked after the events are read, so none from after its end gets out."""
    batch = events_after(project_id, after)
    user = user_of(headers)
    if user is None or not user.is_active or role_of(user, Project(pk=project_id)) is None:
        return None
    if (token := bearer_in(headers)) is not None:
        return Listener(project_id, user, batch["last"], token_digest=digest(token)), batch
    return Listener(project_id, user, batch["last"], session_key=session_key_in(headers)), batch


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


routes: list[Any] = [
    path("ws/projects/<int:project_id>/", cast(Any, ProjectSocket.as_asgi()), name="live")
]
# Without a last resort, the router raises on any other path.
sockets = URLRouter([*routes, cast(Any, re_path("", cast(Any, NoSuchSocket.as_asgi())))])
