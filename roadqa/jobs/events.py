"""Writing live events, and reading them back for sockets and for pages that poll."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any, TypedDict

from django.db.models import QuerySet, Subquery
from django.http import HttpRequest
from django.utils import timezone

from roadqa.jobs.models import Event
from roadqa.web.prepared import fetched, prepared

KEPT_FOR = timedelta(hours=1)
# Past this many, it is cheaper for a page to fetch everything anew.
MAX_REPLAYED = 500
_FOLLOWERS: dict[str, list[Callable[[int], None]]] = {}


class Batch(TypedDict):
    """`resync` says that events were missed. Ask for those after `last` next time."""

    events: list[dict[str, Any]]
    last: int
    resync: bool


def register_topic_follower(topics: Iterable[str], follower: Callable[[int], None]) -> None:
    """It takes the project's id, inside the transaction that publishes on one of these topics."""
    for topic in topics:
        _FOLLOWERS.setdefault(topic, []).append(follower)


def publish(project_id: int, topic: str, **data: Any) -> None:
    """Joins the current transaction. Every viewer of the project may read `data`."""
    Event.objects.create(project_id=project_id, topic=topic, data=data)
    for follow in _FOLLOWERS.get(topic, ()):
        follow(project_id)


def publish_latest(project_id: int, topic: str) -> None:
    """For a topic that changes many times a second: the event takes the place of the one before."""
    event = Event.objects.create(project_id=project_id, topic=topic)
    earlier = Event.objects.filter(project_id=project_id, topic=topic, pk__lt=event.pk)
    # The table's oldest row tells pages whether they have missed any, so it must stay.
    earlier.exclude(pk=Subquery(Event.objects.order_by("pk").values("pk")[:1])).delete()


def last_event_id() -> int:
    return max((pk for (pk,) in fetched(_last_event())), default=0)


@prepared
def _last_event() -> QuerySet[Event, Any]:
    return Event.objects.order_by("-pk").values_list("pk")[:1]


def events_after(project_id: int, after: int | None) -> Batch:
    last = last_event_id()
    if after is None:
        return Batch(events=[], last=last, resync=False)
    rows = _between.rows(project_id, after, last) if after < last else []
    events = [{"id": pk, "topic": topic, "data": data} for pk, topic, data in rows]
    if len(events) > MAX_REPLAYED:
        return Batch(events=[], last=last, resync=True)
    # A page is ahead of the table after a backup has been restored.
    return Batch(events=events, last=last, resync=after > last or _pruned_past(after))


@prepared
def _between(project_id: int, after: int, last: int) -> QuerySet[Event, Any]:
    since = Event.objects.filter(project_id=project_id, pk__gt=after, pk__lte=last).order_by("pk")
    return since.values_list("pk", "topic", "data")[: MAX_REPLAYED + 1]


def _pruned_past(after: int) -> bool:
    return any(oldest > after + 1 for (oldest,) in fetched(_first_event()))


@prepared
def _first_event() -> QuerySet[Event, Any]:
    return Event.objects.order_by("pk").values_list("pk")[:1]


def note_place(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Middleware. A page replays events from before its view read anything, so it misses none."""

    def noting(request: HttpRequest) -> Any:
        if "text/html" in request.headers.get("Accept", ""):
            request.META["roadqa.last_event"] = last_event_id()
        return get_response(request)

    return noting


def page_context(request: HttpRequest) -> dict[str, Any]:
    return {"last_event_id": request.META.get("roadqa.last_event", last_event_id)}


def prune_events() -> None:
    """The newest always stays, so that an idle page still finds its place."""
    old = Event.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    old.filter(pk__lt=last_event_id()).delete()
