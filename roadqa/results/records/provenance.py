"""What it takes to repeat an analysis: its settings, and which of them were inferred."""

from dataclasses import dataclass
from typing import Any

from roadqa.results.models import Analysis
from roadqa.results.registry import METHODS
from roadqa.ui.settings_words import setting_in_words


@dataclass(frozen=True)
class Setting:
    label: str
    text: str
    is_inferred: bool


def settings_of(analysis: Analysis, units: str) -> list[Setting]:
    used = bearing_on(analysis, analysis.settings | analysis.inferred)
    model = METHODS[analysis.method].spec.settings
    return [
        Setting(*setting_in_words(model, name, used[name], units), name in analysis.inferred)
        for name in dict.fromkeys([*model.model_fields, *used])
        if used.get(name) not in (None, [], {})
    ]


def bearing_on(analysis: Analysis, settings: dict[str, Any]) -> dict[str, Any]:
    idle = METHODS[analysis.method].idle_settings(analysis.values)
    return {name: value for name, value in settings.items() if name not in idle}


def settings_label(method: str, settings: dict[str, Any], units: str) -> str:
    """Such as "spike factor 6"."""
    model = METHODS[method].spec.settings
    said = (setting_in_words(model, name, value, units) for name, value in settings.items())
    return ", ".join(f"{label[0].lower()}{label[1:]} {text}" for label, text in said)
