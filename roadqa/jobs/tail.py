"""One task in each web process follows the event table for all of its sockets.

A round costs a few queries for each project that has changed, however many listen to it.
"""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from django.db import Error as DatabaseError
from django.db import connection

from roadqa.jobs.events import Batch, events_after, last_event_id
from roadqa.jobs.listeners import Listener, still_admitted
from roadqa.jobs.models import Event

POLL_EVERY_S = 0.05
RETRY_AFTER_S = 1.0
# Every socket then has its access checked, and shows its page that it is alive.
HEARTBEAT_EVERY_S = 15.0
# Pages that all fetch a change at once would each wait for all the others.
SPREAD_MS_A_LISTENER, MOST_SPREAD_MS, UNSPREAD_LISTENERS = 50, 2000, 5

# No batch means that access has ended.
News = list[tuple[Listener, Batch | None]]

logger = logging.getLogger(__name__)


class Tail:
    """Runs only while a socket is open."""

    def __init__(self) -> None:
        self._listeners: set[Listener] = set()
        self._audiences: Counter[int] = Counter()
        self._task: asyncio.Task[None] | None = None

    def join(self, listener: Listener) -> None:
        self._listeners.add(listener)
        self._audiences[listener.project_id] += 1
        if self._task is None:
            self._task = asyncio.create_task(self._follow())

    def leave(self, listener: Listener) -> None:
        self._audiences[listener.project_id] -= listener in self._listeners
        self._listeners.discard(listener)
        if self._task is not None and not self._listeners:
            self._task.cancel()
            self._task = None

    def spread_ms(self, project_id: int) -> int:
        """The time over which the project's pages should spread their refreshes."""
        crowd = max(0, self._audiences[project_id] - UNSPREAD_LISTENERS)
        return min(SPREAD_MS_A_LISTENER * crowd, MOST_SPREAD_MS)

    async def _follow(self) -> None:
        loop = asyncio.get_running_loop()
        # A thread of its own keeps one connection, and waits behind no socket.
        thread = ThreadPoolExecutor(1)
        reader, beat_at = Reader(), loop.time()
        try:
            while True:
                if is_heartbeat := loop.time() - beat_at > HEARTBEAT_EVERY_S:
                    beat_at = loop.time()
                listeners = list(self._listeners)
                news = await loop.run_in_executor(thread, reader.try_round, listeners, is_heartbeat)
                for listener, batch in news or ():
                    listener.hear(batch)
                await asyncio.sleep(RETRY_AFTER_S if news is None else POLL_EVERY_S)
        finally:
            thread.submit(lambda: connection.close())
            thread.shutdown(wait=False)


class Reader:
    def __init__(self) -> None:
        self._seen = 0
        self._known: set[Listener] = set()

    def try_round(self, listeners: Sequence[Listener], is_heartbeat: bool) -> News | None:
        try:
            return self.round(listeners, is_heartbeat)
        except DatabaseError as error:
            logger.warning("Live events cannot be read: %s", error)
            connection.close()
            return None

    def round(self, listeners: Sequence[Listener], is_heartbeat: bool = False) -> News:
        last = last_event_id()
        changed = self._projects_changed_until(last)
        due = defaultdict(list)
        for listener in listeners:
            # Something may have happened between its first batch and its joining.
            is_behind = listener not in self._known and listener.last != last
            if is_heartbeat or is_behind or listener.project_id in changed:
                due[listener.project_id].append(listener)
        news = [each for group in due.values() for each in _news_for(group, is_heartbeat)]
        self._seen, self._known = last, set(listeners)
        return news

    def _projects_changed_until(self, last: int) -> set[int]:
        if last == self._seen:
            return set()
        new = Event.objects.filter(pk__gt=self._seen, pk__lte=last)
        return set(new.values_list("project_id", flat=True).distinct())


def _news_for(listeners: Sequence[Listener], even_if_empty: bool) -> News:
    """Access is checked after the events are read, so none from after its end gets out."""
    project_id = listeners[0].project_id
    batches = {last: events_after(project_id, last) for last in {each.last for each in listeners}}
    admitted = still_admitted(project_id, listeners)
    news = [(each, batches[each.last] if each in admitted else None) for each in listeners]
    return [
        (listener, batch)
        for listener, batch in news
        if even_if_empty or batch is None or batch["events"] or batch["resync"]
    ]


tail = Tail()
