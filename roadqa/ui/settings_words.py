"""A method's settings as pages and reports list them."""

from typing import Any

from roadqa.ui.settings_form import choice_label
from roadqa.ui.us_fields import us_unit_of
from workers.contract import Settings


def setting_in_words(model: type[Settings], name: str, value: Any, units: str) -> tuple[str, str]:
    """Its label and its value, in the units that its form has."""
    field = model.model_fields.get(name)
    label = (field and field.title) or name.replace("_", " ").capitalize()
    if units == "us" and isinstance(value, int | float) and (unit := us_unit_of(name, label)):
        return unit.label(label), unit.text(value)
    return label, _text(value)


def _text(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.8g}"
        case {"key": _, "label": label}:
            return str(label)
        case dict():
            return "; ".join(f"{name}: {each}" for name, each in value.items())
        case [[_, _], *_]:
            return "; ".join(f"{_text(first)}: {_text(second)}" for first, second in value)
        case list():
            return ", ".join(map(_text, value))
    return choice_label(value) if isinstance(value, str) and value.islower() else str(value)
