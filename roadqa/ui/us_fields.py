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

    def label(self, metric_label: str) -> str:
        return f"{metric_label.rpartition(' ')[0]} ({self.name})"

    def text(self, metric: float) -> str:
        return f"{round(metric * self.per_metric + self.zero, self.decimals):z.12g}"

    def metric(self, typed: float, known: Iterable[float] = ()) -> float:
        """A `known` value comes back exactly, so that a form saved as shown changes nothing."""
        exact = round((typed - self.zero) / self.per_metric, 10)
        return next((each for each in known if float(self.text(each)) == typed), exact)


FAHRENHEIT = UsUnit("°F", 1.8, 32)
INCHES = UsUnit("in", 1 / 25.4, decimals=5)
# A scanner's spacings stay in the millimetres of its data sheet.
_BY_NAME = {
    "mtd_intercept_mm": INCHES,
    **dict.fromkeys(("wheelbase_m", "tof_ahead_m", "wheel_radius_m"), UsUnit("in", 1000 / 25.4)),
}
_BY_UNIT = {
    "(m)": UsUnit("ft", 1 / METRES_PER_UNIT["ft"]),
    "(m/s)": UsUnit("ft/s", 1 / METRES_PER_UNIT["ft"]),
    "(km/h)": UsUnit("mph", 1 / 1.609344),
    "(mL)": UsUnit("in³", 1 / 16.387064, decimals=3),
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
            label=unit.label(str(metric.label)),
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


def us_unit_of(name: str, metric_label: str) -> UsUnit | None:
    return _BY_NAME.get(name) or _BY_UNIT.get(metric_label.rpartition(" ")[2])
