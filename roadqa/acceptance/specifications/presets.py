"""Published limits, as examples to start from. None is used until a manager saves it."""

from typing import Any

from roadqa.acceptance.models import Limit
from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.results.registry import built_in_quantities

_OWN_COUNT = "The number of tests is only a suggestion."
_PATCHES = {"quantity": "mtd_mm", "method": "readings", "tests_required": 10}
_COATING = {"quantity": "coverage_pct", "method": "coating", "tests_required": 1}
_UK = f"Example from UK reinstatements, where the sand patch is definitive. {_OWN_COUNT}"


def _uk(name: str, mean_mm: float, least_mm: float) -> dict[str, Any]:
    return _PATCHES | {"name": name, "mean_least": mean_mm, "least": least_mm, "source": _UK}


PRESETS: dict[str, dict[str, Any]] = {
    "uk-chipped": _uk("Texture depth, chipped asphalt at 60 mph and over", 1.5, 1.2),
    "uk-sma": _uk("Texture depth, SMA at 60 mph and over", 1.3, 1.0),
    "uk-other": _uk("Texture depth, other roads", 1.0, 0.8),
    "china": _PATCHES
    | {
        "name": "Texture depth, China (unconfirmed)",
        "least": 0.55,
        "source": f"Unconfirmed: check it against your contract. {_OWN_COUNT}",
    },
    "laser": {
        **_uk("Texture depth by laser (unconfirmed)", 1.0, 0.8),
        **{"method": "profile", "conversion": "astm", "tests_required": None},
        **{"averaging_m": 10.0, "valid_share_pct": 85.0},
        "source": "Unconfirmed: UK figures for other roads, with RoadQA's own length and share.",
    },
    "aashto-t182": _COATING
    | {"name": "Coating, AASHTO T 182", "least": 95.0, "source": f"Example. {_OWN_COUNT}"},
    "csn-736161": _COATING
    | {
        "name": "Coating, ČSN 73 6161 satisfactory",
        "least": 80.0,
        "source": f"Example: 90 is good and 97 excellent. {_OWN_COUNT}",
    },
}


def preset_limit(project: Project, key: str) -> Limit:
    """Unsaved, with its bounds rounded to what the project's unit shows."""
    limit = Limit(**PRESETS[key])
    quantity = built_in_quantities()[limit.quantity]
    display = shown(project, quantity)
    limit.label, limit.unit, limit.factor = quantity.short_label, display.unit, display.factor
    limit.decimals = display.decimals
    for name in PRESETS[key].keys() & {"least", "mean_least"}:
        written = round(getattr(limit, name) * limit.factor, limit.decimals)
        setattr(limit, name, written / limit.factor)
    return limit
