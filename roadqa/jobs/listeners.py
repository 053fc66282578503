"""Who listens to a project's events, what waits for each, and whether they still may listen."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.contrib.sessions.models import Session
from django.utils import timezone

from roadqa.accounts.models import ApiToken, User
from roadqa.jobs.events import MAX_REPLAYED, Batch
from roadqa.projects.models import Project


@dataclass(eq=False)
class Listener:
    """It was admitted as `user`, by either a session or a token."""

    project_id: int
    user: User
    last: int
    session_key: str | None = None
    token_digest: str | None = None
    _waiting: Batch | None = None
    _has_ended: bool = False
    _has_news: asyncio.Event = field(default_factory=asyncio.Event)

    def hear(self, batch: Batch | None) -> None:
        """Never waits, so that a slow connection holds up no other. None ends the listening."""
        if batch is None:
            self._has_ended = True
        else:
            self.last = batch["last"]
            self._waiting = _joined(self._waiting, batch) if self._waiting else batch
        self._has_news.set()

    async def next_batch(self) -> Batch | None:
        await self._has_news.wait()
        self._has_news.clear()
        batch, self._waiting = self._waiting, None
        return None if self._has_ended else batch


def _joined(earlier: Batch, later: Batch) -> Batch:
    events = earlier["events"] + later["events"]
    if len(events) > MAX_REPLAYED:
        return Batch(events=[], last=later["last"], resync=True)
    return Batch(events=events, last=later["last"], resync=earlier["resync"] or later["resync"])


def still_admitted(project_id: int, listeners: Sequence[Listener]) -> set[Listener]:
    """Read anew each time, so that signing out or losing a token or a role counts at once."""
    viewers = Project.objects.viewers_of(project_id).filter(pk__in={it.user.pk for it in listeners})
    rows = viewers.values_list("pk", "password", "session_epoch")
    seals = {pk: (password, epoch) for pk, password, epoch in rows}
    sessions = _live_sessions({each.session_key for each in listeners} - {None})
    tokens = _live_tokens({each.token_digest for each in listeners} - {None})

    def is_admitted(listener: Listener) -> bool:
        user = listener.user
        if listener.token_digest in tokens:
            return user.pk in seals
        # A new password or epoch ends every session that began under the old one.
        is_unchanged = seals.get(user.pk) == (user.password, user.session_epoch)
        return is_unchanged and listener.session_key in sessions

    return set(filter(is_admitted, listeners))


def _live_sessions(keys: set[str | None]) -> set[str]:
    live = Session.objects.filter(pk__in=keys, expire_date__gt=timezone.now())
    return set(live.values_list("pk", flat=True))


def _live_tokens(digests: set[str | None]) -> set[str]:
    live = ApiToken.objects.filter(secret_digest__in=digests)
    return set(live.values_list("secret_digest", flat=True))
