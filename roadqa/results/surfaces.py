"""What a test takes from the road under it, and what lies along a lane.

The app that keeps the as-built layers provides the answers, so that other methods need not know it.
"""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from roadqa.projects.models import Lane, Site
from roadqa.results.bulk import save_fields
from roadqa.results.measurements import redescribe, spread_mixes
from roadqa.results.models import Test

# Each field that may be inherited, and its value when it is blank.
BLANKS: dict[str, Any] = {"layer": "", "mix_id": None, "laid_on": None}


class MixStretch(NamedTuple):
    from_m: float
    to_m: float
    mix_id: int


MixSource = Callable[[Site, Lane, dt.date], list[MixStretch]]
_MIX_SOURCES: list[MixSource] = []


def register_mix_source(source: MixSource) -> None:
    _MIX_SOURCES.append(source)


def mixes_along(site: Site, lane: Lane, on_date: dt.date) -> list[MixStretch]:
    """The mix on top at the end of that date, in order. Where none is known, there is a gap."""
    return [stretch for source in _MIX_SOURCES for stretch in source(site, lane, on_date)]


def take_surfaces(tests: Sequence[Test], surfaces: Mapping[int, dict[str, Any]]) -> list[Test]:
    """Fills in whatever no person stated, by test id. Returns the tests that changed.

    For a run over several mixes, a surface has their stretches as `mixes`.
    """
    changed = [test for test in tests if _take(test, surfaces.get(test.pk, {}))]
    save_fields(changed, ("layer", "mix", "laid_on", "inherited"))
    redescribe(changed)
    mixed = [test for test in tests if "mixes" in test.inherited]
    return changed + [test for test in mixed if spread_mixes(test, surfaces[test.pk]["mixes"])]


def _take(test: Test, surface: dict[str, Any]) -> bool:
    before = [test.inherited, *(getattr(test, name) for name in BLANKS)]
    open_names = [name for name in BLANKS if not test.stated(name)]
    for name in open_names:
        setattr(test, name, surface.get(name) or BLANKS[name])
    test.inherited = {name: str(surface[name]) for name in open_names if surface.get(name)}
    if "mix_id" in open_names and test.mix_id is None and surface.get("mixes"):
        test.inherited["mixes"] = str([tuple(each) for each in surface["mixes"]])
    return before != [test.inherited, *(getattr(test, name) for name in BLANKS)]
