"""The live socket of a project. It sends what `projects/<id>/events/` answers, as it happens."""

from typing import Any, cast

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer, AsyncWebsocketConsumer
from channels.routing import URLRouter
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, QueryDict, parse_cookie
from django.urls import path, re_path

from roadqa.accounts.models import User
from roadqa.accounts.tokens import user_of_token
from roadqa.jobs.api import Place
from roadqa.jobs.events import Batch, events_after
from roadqa.jobs.tail import tail
from roadqa.projects.models import Project

ACCESS_ENDED = 4403


class ProjectSocket(AsyncJsonWebsocketConsumer):
    last: int | None
    has_ended = False

    async def connect(self) -> None:
        self.project_id = self.scope["url_route"]["kwargs"]["project_id"]
        self.headers = headers_of(self.scope)
        place = Place(data=QueryDict(self.scope["query_string"]))
        if not (place.is_valid() and from_own_page(self.headers)):
            await self.close()
            return
        self.last = place.validated_data.get("after")
        # Joining comes first, so that nothing falls between the catch-up and the first nudge.
        await tail.join(self.channel_name, self.project_id)
        if (batch := await self._next_batch()) is None:
            await self._end()
            return
        await self.accept()
        await self.send_json(batch)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await tail.leave(self.channel_name)

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """Clients have nothing to say."""

    async def nudge(self, message: dict[str, str], always: bool = False) -> None:
        if self.has_ended:
            return
        if (batch := await self._next_batch()) is None:
            await self._end()
        elif always or batch["events"] or batch["resync"]:
            await self.send_json(batch)

    async def heartbeat(self, message: dict[str, str]) -> None:
        if not self.has_ended:
            await tail.join(self.channel_name, self.project_id)
            await self.nudge(message, always=True)

    async def _end(self) -> None:
        self.has_ended = True
        await tail.leave(self.channel_name)
        await self.close(ACCESS_ENDED)

    @database_sync_to_async
    def _next_batch(self) -> Batch | None:
        """Access is checked after the events are read, so none from after its end gets out."""
        batch = events_after(self.project_id, self.last)
        user = user_of(self.headers)
        if user is None or not Project.objects.visible(user).filter(pk=self.project_id).exists():
            return None
        self.last = batch["last"]
        return batch


def headers_of(scope: Any) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def bearer_in(headers: dict[str, str]) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def from_own_page(headers: dict[str, str]) -> bool:
    """Browsers send cookies on other sites' sockets too, but always say where they come from."""
    origin = headers.get("origin")
    if origin is None or origin == settings.PUBLIC_URL:
        return True
    return origin.partition("://")[2] == headers.get("host")


def user_of(headers: dict[str, str]) -> User | None:
    """Looked up anew each time, so that signing out or revoking a token counts at once."""
    if (token := bearer_in(headers)) is not None:
        return user_of_token(token)
    request = HttpRequest()
    cookies = parse_cookie(headers.get("cookie", ""))
    request.session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    return user if isinstance(user, User) else None


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


routes: list[Any] = [
    path("ws/projects/<int:project_id>/", cast(Any, ProjectSocket.as_asgi()), name="live")
]
# Without a last resort, the router raises on any other path.
sockets = URLRouter([*routes, cast(Any, re_path("", cast(Any, NoSuchSocket.as_asgi())))])
