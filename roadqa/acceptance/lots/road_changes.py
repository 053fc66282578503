"""What becomes of lots when the road changes. Callers hold the project's lock."""

from collections.abc import Callable

from django.db.models import QuerySet

from roadqa.acceptance.models import Lot, LotsVersion
from roadqa.projects.models import Lane, Site
from roadqa.surveys.road_changes import move_stretches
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
    move_stretches(Lot.objects.filter(site=site), moved)
    LotsVersion.renew(site.project_id)
