"""The units that a sand patch or a pendulum is read in, in a metric or a US project."""

from collections.abc import Callable
from dataclasses import dataclass

from roadqa.projects.models import Project
from workers.texture.readings.reduction import celsius


@dataclass(frozen=True)
class Unit:
    symbol: str
    to_metric: Callable[[float], float] = float
    from_metric: Callable[[float], float] = float

    def number(self, metric: float) -> str:
        """As it was typed, without the noise of converting there and back."""
        return f"{round(self.from_metric(metric), 9) + 0:.6g}"

    def text(self, metric: float) -> str:
        return f"{self.number(metric)} {self.symbol}".strip()


PLAIN, MM, ML, CELSIUS = Unit(""), Unit("mm"), Unit("mL"), Unit("°C")
INCH = Unit("in", lambda inches: inches * 25.4, lambda mm: mm / 25.4)
CUBIC_INCH = Unit("in³", lambda in3: in3 * 2.54**3, lambda ml: ml / 2.54**3)
FAHRENHEIT = Unit("°F", celsius, lambda degrees: degrees * 9 / 5 + 32)


@dataclass(frozen=True)
class FieldUnits:
    size: Unit
    volume: Unit
    temperature: Unit


UNIT_SYSTEMS = {
    Project.Units.METRIC.value: FieldUnits(MM, ML, CELSIUS),
    Project.Units.US.value: FieldUnits(INCH, CUBIC_INCH, FAHRENHEIT),
}
