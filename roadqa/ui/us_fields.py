"""Settings that are typed in US units and held in metric ones."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django import forms

from workers.geometry.units import METRES_PER_UNIT


class UsUnit(NamedTuple):
    name: str
    per_metric: float
    zero: float = 0.0
    decimals: int = 2

    def text(self, metric: float) -> str:
        return f"{round(metric * self.per_metric + self.zero, self.decimals):z.12g}"

    def metric(self, typed: float, known: Iterable[float] = ()) -> float:
        """A `known` value comes back exactly, so that a form saved as shown changes nothing."""
        exact = round((typed - self.zero) / self.per_metric, 10)
        return next((each for each in known if float(self.text(each)) == typed), exact)


FAHRENHEIT = UsUnit("°F", 1.8, 32)
INCHES = UsUnit("in", 1 / 25.4, decimals=5)
# A rig's own dimensions stay in the millimetres of its data sheet.
_BY_NAME = {"mtd_intercept_mm": INCHES}
_BY_UNIT = {
    "(m)": UsUnit("ft", 1 / METRES_PER_UNIT["ft"]),
    "(km/h)": UsUnit("mph", 1 / 1.609344),
    "(°C)": FAHRENHEIT,
}


class UsField(forms.FloatField):
    def __init__(self, metric: forms.FloatField, unit: UsUnit, present: Any):
        bounds: tuple[Any, Any] = metric.min_value, metric.max_value
        self.known = [
            it for it in (present, metric.initial, *bounds) if isinstance(it, int | float)
        ]
        self.unit = unit
        least, most = (None if it is None else float(unit.text(it)) for it in bounds)
        super().__init__(
            label=f"{str(metric.label).rpartition(' ')[0]} ({unit.name})",
            help_text=metric.help_text,
            initial=metric.initial,
            required=metric.required,
            min_value=least,
            max_value=most,
        )

    def prepare_value(self, value: Any) -> Any:
        return self.unit.text(value) if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return None if typed is None else self.unit.metric(typed, self.known)


def in_us_units(name: str, field: forms.Field, present: Any) -> forms.Field:
    unit = _BY_NAME.get(name) or _BY_UNIT.get(str(field.label).rpartition(" ")[2])
    if unit is None or not isinstance(field, forms.FloatField):
        return field
    return UsField(field, unit, present)
