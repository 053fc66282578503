"""The readings of a sand patch and a pendulum, typed in metric or US units."""

from typing import Any

from django import forms
from django.forms import BoundField

from roadqa.projects.models import Project
from roadqa.specimens.typed.reducing import Reading, Reduced, reduce, settings_of
from roadqa.specimens.units import PLAIN, UNIT_SYSTEMS, Unit

DIAMETER_COUNT = 4
TEMPERATURE_RANGE_C = (-20, 80)
# The readings that each way of giving a test asks for. The others are hidden, and ignored.
ASKED = {
    "diameters": ("volume_ml", "diameters_mm"),
    "rectangle": ("volume_ml", "remaining_ml", "length_mm", "width_mm"),
    "mtd": ("mtd_mm",),
    "swings": ("swings", "temperature_c"),
    "bpn": ("bpn", "temperature_c"),
    "bpn20": ("bpn20",),
}
WAY_SHOWN_BY = {
    "length_mm": ("sand_patch", "rectangle"),
    "mtd_mm": ("sand_patch", "mtd"),
    "bpn": ("pendulum", "bpn"),
    "bpn20": ("pendulum", "bpn20"),
}


class NumberField(forms.FloatField):
    """Text, because a browser's number box drops a decimal comma: 1,5 would become 15."""

    def __init__(self, label: str):
        keypad = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})
        super().__init__(label=label, required=False, widget=keypad)

    def to_python(self, value: Any) -> Any:
        return super().to_python((value or "").strip().replace(",", ".").replace("−", "-"))


def _ways(label: str, **ways: str) -> forms.ChoiceField:
    choices = list(ways.items())
    return forms.ChoiceField(
        label=label, choices=choices, initial=choices[0][0], widget=forms.RadioSelect
    )


class ReadingForm(forms.Form):
    """A number's field is named for the metric reading that it gives."""

    units = _ways("Units", metric="Metric", us="US")
    sand_patch = _ways("Sand patch as", diameters="Diameters", rectangle="Rectangle", mtd="MTD")
    pendulum = _ways("Pendulum as", swings="Swings", bpn="BPN", bpn20="BPN20")
    volume_ml = NumberField("Sand volume")
    remaining_ml = NumberField("Sand left over")
    length_mm = NumberField("Length")
    width_mm = NumberField("Width")
    mtd_mm = NumberField("MTD")
    temperature_c = NumberField("Wet surface")
    bpn = NumberField("BPN, as read")
    bpn20 = NumberField("BPN at 20 °C")

    def __init__(self, data: Any, project: Project, reading: Reading | None = None, **options: Any):
        super().__init__(data, **options)
        self.project, self.settings = project, settings_of(project)
        reading = reading or {"volume_ml": self.settings.volume_ml}
        self.lists = {
            "diameters_mm": self._add_list("diameter", DIAMETER_COUNT, reading.get("diameters_mm")),
            "swings": self._add_list("swing", self.settings.swing_count, reading.get("swings")),
        }
        units = self.initial.get("units")
        self.initial["units"] = units if units in UNIT_SYSTEMS else project.units
        self.initial = self._as_typed(reading, self.initial["units"]) | dict(self.initial)

    @property
    def diameters(self) -> list[BoundField]:
        return [self[name] for name in self.lists["diameters_mm"]]

    @property
    def swings(self) -> list[BoundField]:
        return [self[name] for name in self.lists["swings"]]

    def clean(self) -> dict[str, Any]:
        if self.errors.keys() & {"units", "sand_patch", "pendulum"}:
            return self.cleaned_data
        asked = {name for key in self._asked() for name in self.lists.get(key, [key])}
        for name in self.errors.keys() - asked:
            del self.errors[name]
        lowest_c, highest_c = TEMPERATURE_RANGE_C
        if not lowest_c <= self.reading().get("temperature_c", 0) <= highest_c:
            self.add_error("temperature_c", "No road is tested at that. Check it and its unit.")
        return self.cleaned_data

    def reading(self) -> Reading:
        reading = {}
        for key in self._asked():
            typed = (self.cleaned_data.get(name) for name in self.lists.get(key, [key]))
            unit = _unit_of(key, self.cleaned_data["units"])
            if numbers := [unit.to_metric(number) for number in typed if number is not None]:
                reading[key] = numbers if key in self.lists else numbers[0]
        return reading

    def reduced(self) -> Reduced:
        return reduce(self.reading(), self.settings)

    def _asked(self) -> tuple[str, ...]:
        return ASKED[self.cleaned_data["sand_patch"]] + ASKED[self.cleaned_data["pendulum"]]

    def _add_list(self, name: str, count: int, stored: list[float] | None) -> list[str]:
        places = range(1, max(count, len(stored or ())) + 1)
        self.fields |= {f"{name}_{at}": NumberField(f"{name.title()} {at}") for at in places}
        return [f"{name}_{at}" for at in places]

    def _as_typed(self, reading: Reading, units: str) -> dict[str, str]:
        typed: dict[str, str] = {}
        for key, stored in reading.items():
            numbers = stored if key in self.lists else [] if stored is None else [stored]
            texts = map(_unit_of(key, units).number, numbers)
            typed |= dict(zip(self.lists.get(key, [key]), texts, strict=False))
        return typed | dict(WAY_SHOWN_BY[key] for key in reading if key in WAY_SHOWN_BY)


def _unit_of(key: str, units: str) -> Unit:
    system = UNIT_SYSTEMS[units]
    by_suffix = {"mm": system.size, "ml": system.volume, "c": system.temperature}
    return by_suffix.get(key.rpartition("_")[2], PLAIN)
