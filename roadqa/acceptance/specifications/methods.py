"""The methods that may decide a limit. No two are ever pooled."""

from roadqa.results.models import Test
from roadqa.results.registry import METHODS

READINGS, SURVEY_TABLE, PHOTOSET = "readings", "survey_table", "photoset"
# Their MTD is only ever a conversion of their MPD.
MPD_METHODS = ("profile", "scan", PHOTOSET)
# Their values have lengths along the road.
RUN_METHODS = ("profile", SURVEY_TABLE, "drive")
_SHEETS = {READINGS: "Sand patch, pendulum or other spot test", SURVEY_TABLE: "Survey table"}


def deciding_methods() -> dict[str, str]:
    measuring = {name: it.spec.label for name, it in METHODS.items() if it.spec.quantities}
    return _SHEETS | {name: label for name, label in measuring.items() if name != READINGS}


def method_label(name: str) -> str:
    return deciding_methods().get(name, name)


def method_of(method: str, shape: str) -> str:
    """A survey vehicle's table and a sheet of sand patches are read alike, but are two methods."""
    return SURVEY_TABLE if (method, shape) == (READINGS, Test.Shape.SECTIONS) else method


def gives(method: str, quantity: str, is_own: bool) -> bool:
    if is_own:
        return method in _SHEETS
    spec = METHODS[READINGS if method in _SHEETS else method].spec
    return any(each.key == quantity for each in spec.quantities)
