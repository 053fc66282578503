"""A sheet's tests, read back as the sheet gave them."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from django.db.models import Min

from roadqa.projects.models import Source
from roadqa.projects.names import name_words
from roadqa.results.models import Change, Test
from roadqa.specimens.editions import SheetRow

COLUMNS = (
    *("pk", "shape", "name", "test_point", "tested_on", "operator", "purpose"),
    *("stated_site", "stated_lane", "wheel_path", "source", "station_m", "offset_m", "lon", "lat"),
    *("layer", "mix_id", "laid_on", "inherited", "instrument", "remarks"),
    *("analysis__values", "analysis__raw"),
)
# These say where in the file a row stood.
NOT_READINGS = ("row", "sheet")
# The history does not say whether such a value was the sheet's or the paving record's.
MAY_BE_INHERITED = {"layer", "mix", "laid_on"}
Said = dict[str, Any]


def sheet_rows(submission_id: int) -> list[SheetRow]:
    """Retracted ones too, since a later edition holds those as well."""
    before: dict[int, Said] = defaultdict(dict)
    changes = Change.objects.filter(test__submission=submission_id).exclude(fields={})
    for pk, fields in changes.order_by("-pk").values_list("test", "fields"):
        before[pk] |= {name: values[0] for name, values in fields.items()}
    tests = Test.objects.filter(submission=submission_id).order_by("pk")
    passes: Any = tests.filter(shape=Test.Shape.SECTIONS)
    starts_m = dict(passes.values_list("pk").annotate(Min("measurements__given_from_m")))
    return [
        _row({**each, "start_m": starts_m.get(each["pk"])}, before.get(each["pk"], {}))
        for each in tests.values(*COLUMNS)
    ]


def _row(test: Said, before: Said) -> SheetRow:
    said = test | before
    return SheetRow(
        pk=said["pk"],
        readings=_readings(said),
        spot=_spot(said),
        day=str(said["tested_on"] or ""),
        tester=(name_words(said["operator"]), said["purpose"]),
        rest=None if before.keys() & MAY_BE_INHERITED else _rest(said),
        is_survey=said["shape"] == Test.Shape.SECTIONS,
        position=_position(said),
    )


def _readings(said: Said) -> Hashable:
    raw = {name: it for name, it in said["analysis__raw"].items() if name not in NOT_READINGS}
    return repr(sorted(said["analysis__values"].items())), repr(sorted(raw.items()))


def _spot(said: Said) -> Hashable:
    """With what was measured there: a pendulum test is no correction of a sand patch."""
    where = name_words(said["name"]) if said["test_point"] else _position(said)
    if not where and said["shape"] == Test.Shape.POINT:
        return None
    measured = frozenset(key.removesuffix("20") for key in said["analysis__values"])
    road = (said["stated_site"], said["stated_lane"], said["wheel_path"])
    return where, said["start_m"], *map(name_words, road), measured


def _position(said: Said) -> Hashable:
    if said["source"] == Source.GPS:
        return said["lon"], said["lat"]
    has_chainage = said["source"] == Source.CHAINAGE and said["station_m"] is not None
    return (round(said["station_m"], 3), said["offset_m"]) if has_chainage else None


def _rest(said: Said) -> Hashable:
    stated = (
        said[name] or None if said["inherited"].get(name) != str(said[name]) else None
        for name in ("layer", "mix_id", "laid_on")
    )
    return *stated, _position(said), said["instrument"], said["remarks"]
