"""One task in each web process follows the event table, and nudges the projects' sockets.

A nudge carries nothing: each socket reads its own events from the table. So it does no harm
that the in-memory layer drops messages once a socket has a hundred waiting.
"""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor

from channels import DEFAULT_CHANNEL_LAYER
from channels.layers import BaseChannelLayer, channel_layers
from django.db import Error as DatabaseError
from django.db import connection

from roadqa.jobs.events import last_event_id
from roadqa.jobs.models import Event

POLL_EVERY_S = 0.05
# Every socket then checks its access, shows its page that it is alive, and rejoins its group.
HEARTBEAT_EVERY_S = 15.0
NUDGE = {"type": "nudge"}
HEARTBEAT = {"type": "heartbeat"}

logger = logging.getLogger(__name__)


def group_of(project_id: int) -> str:
    return f"project-{project_id}"


def _layer() -> BaseChannelLayer:
    return channel_layers[DEFAULT_CHANNEL_LAYER]


class Tail:
    """Runs only while a socket is open."""

    def __init__(self) -> None:
        self._projects: dict[str, int] = {}
        self._task: asyncio.Task[None] | None = None

    async def join(self, channel: str, project_id: int) -> None:
        await _layer().group_add(group_of(project_id), channel)
        self._projects[channel] = project_id
        if self._task is None:
            self._task = asyncio.create_task(self._follow())

    async def leave(self, channel: str) -> None:
        if (project_id := self._projects.pop(channel, None)) is not None:
            await _layer().group_discard(group_of(project_id), channel)
        if self._task is not None and not self._projects:
            self._task.cancel()
            self._task = None

    async def _follow(self) -> None:
        loop = asyncio.get_running_loop()
        # A thread of its own keeps one connection, and waits behind no socket.
        thread = ThreadPoolExecutor(1)
        seen, beat_at = 0, loop.time()
        try:
            while True:
                seen, changed = await loop.run_in_executor(thread, _changed_after, seen)
                await _tell(changed, NUDGE)
                if loop.time() - beat_at > HEARTBEAT_EVERY_S:
                    beat_at = loop.time()
                    await _tell(set(self._projects.values()), HEARTBEAT)
                await asyncio.sleep(POLL_EVERY_S)
        finally:
            thread.submit(lambda: connection.close())
            thread.shutdown(wait=False)


async def _tell(project_ids: set[int], message: dict[str, str]) -> None:
    for project_id in project_ids:
        await _layer().group_send(group_of(project_id), message)


def _changed_after(seen: int) -> tuple[int, set[int]]:
    try:
        last = last_event_id()
        if last == seen:
            return seen, set()
        new = Event.objects.filter(pk__gt=seen, pk__lte=last)
        return last, set(new.values_list("project_id", flat=True).distinct())
    except DatabaseError as error:
        logger.warning("Live events cannot be read: %s", error)
        connection.close()
        time.sleep(1)
        return seen, set()


tail = Tail()
