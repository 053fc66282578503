"""What it takes to repeat an analysis: its settings, and which of them were inferred."""

from dataclasses import dataclass
from typing import Any

from roadqa.results.models import Analysis
from roadqa.results.registry import METHODS
from roadqa.ui.settings_form import choice_label


@dataclass(frozen=True)
class Setting:
    label: str
    text: str
    is_inferred: bool


def settings_of(analysis: Analysis) -> list[Setting]:
    used = bearing_on(analysis, analysis.settings | analysis.inferred)
    known = METHODS[analysis.method].spec.settings.model_fields
    return [
        Setting(setting_label(analysis.method, name), _text(used[name]), name in analysis.inferred)
        for name in dict.fromkeys([*known, *used])
        if used.get(name) not in (None, [], {})
    ]


def bearing_on(analysis: Analysis, settings: dict[str, Any]) -> dict[str, Any]:
    idle = METHODS[analysis.method].idle_settings(analysis.values)
    return {name: value for name, value in settings.items() if name not in idle}


def setting_label(method: str, name: str) -> str:
    field = METHODS[method].spec.settings.model_fields.get(name)
    return (field and field.title) or name.replace("_", " ").capitalize()


def settings_label(method: str, settings: dict[str, Any]) -> str:
    """Such as "spike factor 6"."""
    labels = ((setting_label(method, name), value) for name, value in settings.items())
    return ", ".join(f"{label[0].lower()}{label[1:]} {_text(value)}" for label, value in labels)


def _text(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.6g}"
        case {"key": _, "label": label}:
            return str(label)
        case dict():
            return "; ".join(f"{name}: {each}" for name, each in value.items())
        case [[_, _], *_]:
            return "; ".join(f"{_text(first)}: {_text(second)}" for first, second in value)
        case list():
            return ", ".join(map(_text, value))
    return choice_label(value) if isinstance(value, str) and value.islower() else str(value)
