"""Recording what a phone sends, once, through the write function of each kind of entry."""

import datetime as dt
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.projects.display import LENGTH, shown
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Site, Source
from roadqa.projects.names import name_words
from roadqa.projects.road import road_of, station_label
from roadqa.results.editing import place
from roadqa.results.models import Test
from roadqa.results.records.moving import with_point
from roadqa.results.submitting import submit
from roadqa.specimens.typed.saving import enter_reading
from roadqa.surveys.paving import add_records, drafts_of
from roadqa.uploads.models import Upload
from roadqa.workspace.field.models import FieldEntry
from workers.texture.photoset.spec import SPEC as PHOTOSET

Where = dict[str, Any]
CLOCK_GRACE = dt.timedelta(days=1)
FIRST_YEAR = 2020


def recorded_before(project: Project, user: User, key: UUID) -> FieldEntry | None:
    return project.field_entries.filter(person=user, key=key).first()


@transaction.atomic
def record_entry(project: Project, user: User, given: dict[str, Any]) -> tuple[FieldEntry, bool]:
    """`given` is as `FieldEntrySerializer` gives it. The flag is False for a key seen before."""
    lock_project(project.pk)
    if earlier := recorded_before(project, user, given["key"]):
        return earlier, False
    _check_clock(given["captured_at"])
    entry = FieldEntry(project=project, person=user, key=given["key"])
    entry.captured_at, entry.target = given["captured_at"], given.get("target", "")
    where, purpose = given.get("place", {}), given.get("purpose", "")
    if "extent" in given:
        _record_extent(entry, **given["extent"])
    elif "photos" in given:
        _record_photoset(entry, given["photos"], where, purpose)
    else:
        _record_reading(entry, given["reading"], where, purpose)
    entry.save()
    return entry, True


def _check_clock(captured_at: dt.datetime) -> None:
    if captured_at.year < FIRST_YEAR or captured_at > timezone.now() + CLOCK_GRACE:
        raise ValidationError(
            f"It is dated {captured_at:%d %B %Y}. Set the phone's clock, and correct the date."
        )


def _local_time(entry: FieldEntry) -> dt.datetime:
    return entry.captured_at.astimezone(ZoneInfo(entry.project.time_zone))


def _record_reading(entry: FieldEntry, reading: dict[str, Any], where: Where, purpose: str) -> None:
    _require_point(entry.project, where)
    details = {
        "tested_on": _local_time(entry).date(),
        "operator": entry.person.name,
        "purpose": purpose,
    }
    entry.test, _ = enter_reading(entry.project, entry.person, reading, details, where)
    entry.summary = f"{entry.test}{_at(entry.test)}"


def _record_photoset(entry: FieldEntry, uploads: list[Upload], where: Where, purpose: str) -> None:
    spot, taken = _spot(entry.project, where), _local_time(entry)
    stem = f"Photoset {taken:%H.%M.%S}"
    files = [(it, f"{stem} ({n}).jpg" if n else f"{stem}.jpg") for n, it in enumerate(uploads)]
    details = {"date": taken.date(), "operator": entry.person.name, "purpose": purpose}
    details |= _described(spot)
    entry.submission, _ = submit(
        entry.project, entry.person, files, method=PHOTOSET.name, details=details
    )
    entry.summary = f"Photoset{_at(spot)}"


def _described(spot: Test) -> dict[str, Any]:
    """A place in the words of a submission's details, which wait for the analysis."""
    if spot.source == Source.POINT:
        return {"point": str(spot.test_point)}
    named = {"site": spot.site and spot.site.name, "wheel_path": spot.wheel_path}
    if spot.lane:
        named |= {"lane": spot.lane.name, "direction": spot.lane.direction}
    if spot.source == Source.CHAINAGE and not _is_repeated(spot):
        return named | {"station_m": spot.station_m, "offset_m": spot.offset_m}
    accuracy_m = 0.0 if spot.source == Source.CHAINAGE else spot.accuracy_m
    return named | {"longitude": spot.lon, "latitude": spot.lat, "accuracy_m": accuracy_m}


def _is_repeated(spot: Test) -> bool:
    """Details cannot say which of two equal stations is meant, but coordinates can."""
    if spot.site is None or spot.station_m is None or spot.lon is None:
        return False
    return len(road_of(spot.site).stationing.distances_at(spot.station_m)) > 1


def _record_extent(entry: FieldEntry, start: Where, end: Where, **fields: Any) -> None:
    site = fields["layer"].site
    ends = [_spot(entry.project, where, site) for where in (start, end)]
    from_m, to_m = (_distance_on(site, spot) for spot in ends)
    fields |= {"date": _local_time(entry).date(), "remarks": _how_marked(entry.project, ends)}
    add_records(entry.project, entry.person, drafts_of(from_m=from_m, to_m=to_m, **fields))
    entry.summary = f"{fields['layer']}, {station_label(site, from_m)} to "
    entry.summary += station_label(site, to_m)


def _distance_on(site: Site, spot: Test) -> float:
    if spot.site != site or spot.distance_m is None:
        raise ValidationError(f"An end of this layer is not on {site}. Type its chainage.")
    return spot.distance_m


def _how_marked(project: Project, ends: list[Test]) -> str:
    worst_m = max(spot.accuracy_m or 0 for spot in ends)
    by_gps = f" by GPS, ±{shown(project, LENGTH).text(worst_m)}" if worst_m else ""
    return f"Marked on site{by_gps}."


def _spot(project: Project, where: Where, site: Site | None = None) -> Test:
    """Never saved. The server's road decides, since the phone's copy may be an old one."""
    _require_point(project, where)
    spot = Test(project=project, shape=Test.Shape.POINT)
    place(spot, [site] if site else list(project.sites.all()), **with_point(project, where))
    return spot


def _require_point(project: Project, where: Where) -> None:
    """A name alone would make a new point with no place, and the test would be on no map."""
    if where.get("source") != Source.POINT:
        return
    names = project.test_points.values_list("name", flat=True)
    if name_words(where["point"]) not in map(name_words, names):
        raise ValidationError(
            f"The test point {where['point']} has been removed or renamed. Give the place again."
        )


def _at(spot: Test) -> str:
    if spot.site is None or spot.distance_m is None:
        return ""
    return f" at {station_label(spot.site, spot.distance_m)}"
