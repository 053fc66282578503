from itertools import zip_longest
from typing import Any

from django import forms
from django.http import QueryDict

from roadqa.specimens.settings.methods import LASER_NAMES, PENDULUM_NAMES
from roadqa.specimens.settings.quantities import MOST_DECIMALS
from roadqa.ui.settings_form import SettingsForm
from roadqa.ui.us_fields import FAHRENHEIT
from workers.texture.conversion import LINE_NAMES
from workers.texture.profile.spec import ProfileSettings
from workers.texture.readings.spec import ReadingsSettings

SPARE_ROWS = 3


class LaserForm(SettingsForm):
    def __init__(self, data: QueryDict | None, present: dict[str, Any], units: str):
        super().__init__(ProfileSettings, data, only=LASER_NAMES, units=units, initial=present)
        self.fields["mtd_conversion"] = forms.ChoiceField(
            label="Estimate MTD as",
            choices=[*LINE_NAMES.items(), ("own", "Your own line: intercept + slope·MPD")],
            widget=forms.RadioSelect,
        )


class TableInput(forms.Widget):
    """Only gathers the rows. The page draws them."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, str]]:
        columns = (data.getlist(f"{name}_{column}") for column in ("degrees", "bpn"))
        return [row for row in zip_longest(*columns, fillvalue="") if any(row)]


class TableField(forms.Field):
    widget = TableInput

    def clean(self, rows: list[tuple[str, str]]) -> list[list[float]]:
        try:
            table = [[forms.FloatField().clean(cell) for cell in row] for row in rows]
        except forms.ValidationError as error:
            fault = "Give a number in both boxes of each pair, or clear both."
            raise forms.ValidationError(fault) from error
        if len(table) < 2:
            raise forms.ValidationError("Give at least two temperatures.")
        return table


class PendulumForm(SettingsForm):
    def __init__(self, data: QueryDict | None, present: dict[str, Any], units: str):
        super().__init__(ReadingsSettings, data, only=PENDULUM_NAMES, initial=present)
        self.fields["temperature_table"] = TableField()
        self.is_us = units == "us"

    def clean_temperature_table(self) -> list[list[float]]:
        table = self.cleaned_data["temperature_table"]
        known_c = [row[0] for row in self.initial["temperature_table"]]
        if self.is_us:
            return [[FAHRENHEIT.metric(typed, known_c), correction] for typed, correction in table]
        return table

    def table_rows(self) -> list[tuple[str, ...]]:
        rows = self["temperature_table"].value()
        if self.is_us and not self.is_bound:
            rows = [(FAHRENHEIT.text(celsius), correction) for celsius, correction in rows]
        written = [tuple(str(cell).removesuffix(".0") for cell in row) for row in rows]
        return written + [("", "")] * SPARE_ROWS


class QuantityForm(forms.Form):
    label = forms.CharField(
        label="Name", max_length=60, help_text="As your survey tables head its column."
    )
    unit = forms.CharField(max_length=20, required=False, help_text="Values are stored in it.")
    decimals = forms.IntegerField(
        label="Decimals shown", min_value=0, max_value=MOST_DECIMALS, initial=2
    )
