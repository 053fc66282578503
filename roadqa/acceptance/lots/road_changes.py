"""What becomes of lots when the road changes. Callers hold the project's lock."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db.models import QuerySet

from roadqa.acceptance.models import Decision, Draw, Lot, LotsVersion
from roadqa.projects.models import Lane, Site
from roadqa.surveys.road_changes import move_stretches, moved_ends
from roadqa.wording import counted
from workers.refusals import Refusal


def refuse_losing_lots(owner: Site | Lane) -> None:
    lots: QuerySet[Lot] = Lot.objects.filter(
        **{"site" if isinstance(owner, Site) else "lane": owner}
    )
    if count := lots.count():
        raise Refusal(
            "has_lots",
            f"{owner} has {counted(count, 'lot')}, which would be lost. Delete them under Lots "
            "first. A lot that is decided stays, and so does its road.",
        )


def keep_lot_stations(site: Site, moved: Callable[[float], float]) -> None:
    """Distances are rewritten so that decisions and draws go on showing the stations they did."""
    moved = cache(moved)
    move_stretches(Lot.objects.filter(site=site), moved)
    decisions = Decision.objects.filter(lot__site=site)
    for pk in list(decisions.values_list("pk", flat=True)):
        one = decisions.filter(pk=pk)
        one.update(limits=[_moved_limit(each, moved) for each in one.get().limits])
    for draw in Draw.objects.filter(lot__site=site):
        for location in draw.locations:
            location["distance_m"] = round(moved(location["distance_m"]), 5)
        draw.save(update_fields=["locations"])
    LotsVersion.renew(site.project_id)


def _moved_limit(frozen: dict[str, Any], moved: Callable[[float], float]) -> dict[str, Any]:
    for row in (*frozen["untested"], *frozen["pointers"]):
        row["from_m"], row["to_m"] = moved_ends(row["from_m"], row["to_m"], moved)
    starts_m, ends_m = (frozen["columns"].get(name, []) for name in ("from_m", "to_m"))
    for at, (from_m, to_m) in enumerate(zip(starts_m, ends_m, strict=True)):
        starts_m[at], ends_m[at] = moved_ends(from_m, to_m, moved)
    return frozen
