"""Writing live events, and reading them back for sockets and for pages that poll."""

from datetime import timedelta
from typing import Any, TypedDict

from django.utils import timezone

from roadqa.jobs.models import Event

KEPT_FOR = timedelta(hours=1)
# Past this many, it is cheaper for a page to fetch everything anew.
MAX_REPLAYED = 500


class Batch(TypedDict):
    """`resync` says that events were missed. Ask for those after `last` next time."""

    events: list[dict[str, Any]]
    last: int
    resync: bool


def publish(project_id: int, topic: str, **data: Any) -> None:
    """Joins the current transaction. Every viewer of the project may read `data`."""
    Event.objects.create(project_id=project_id, topic=topic, data=data)


def last_event_id() -> int:
    return Event.objects.order_by("pk").values_list("pk", flat=True).last() or 0


def events_after(project_id: int, after: int) -> Batch:
    last = last_event_id()
    since = Event.objects.filter(project_id=project_id, pk__gt=after, pk__lte=last).order_by("pk")
    events = [dict(event) for event in since.values("id", "topic", "data")[: MAX_REPLAYED + 1]]
    if after > last or len(events) > MAX_REPLAYED or _pruned_past(after):
        return Batch(events=[], last=last, resync=True)
    return Batch(events=events, last=last, resync=False)


def _pruned_past(after: int) -> bool:
    return after > 0 and not Event.objects.filter(pk__lte=after).exists()


def prune_events() -> None:
    """The newest always stays, so that an idle page still finds its place."""
    old = Event.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    old.filter(pk__lt=last_event_id()).delete()
