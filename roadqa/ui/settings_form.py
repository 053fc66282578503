"""A form for a method's settings, made from its pydantic model."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from django import forms
from django.utils.html import escape
from pydantic import ValidationError

from roadqa.ui.us_fields import UsField, us_unit_of
from workers.contract import Settings

Schema = dict[str, Any]

CHOICE_LABELS = {
    "um": "µm",
    "us_ft": "US survey ft",
    "mil": "mil (0.001 in)",
    "ml": "mL",
    "mm3": "mm³",
    "in3": "in³",
    "c": "°C",
    "f": "°F",
    "astm": "ASTM E1845",
    "iso": "ISO 13473-1",
    "test": "a test of its own",
    "reading": "one reading of a shared test",
}
PLAIN_TYPES = ("number", "integer", "boolean", "string")


class SettingsForm(forms.Form):
    """`cleaned_data` holds None for a field left empty, which stands for the default.

    `only` picks fields, in its order. `initial` may also hold settings that are not shown:
    they are checked together with those that are. Lists and tables get no field.
    With `units="us"`, numbers are typed in US units and cleaned to metric ones.
    """

    def __init__(
        self,
        model: type[Settings],
        data: Mapping[str, Any] | None = None,
        *,
        only: Iterable[str] | None = None,
        units: str = "metric",
        **options: Any,
    ):
        super().__init__(data, **options)
        self.model = model
        schemas = plain_settings(model)
        for name in schemas if only is None else only:
            if name in schemas:
                self.fields[name] = _field(schemas[name])
            if name in schemas and units == "us":
                self._type_in_us_units(name)

    def _type_in_us_units(self, name: str) -> None:
        field = self.fields[name]
        unit = us_unit_of(name, str(field.label))
        if unit is None or not isinstance(field, forms.FloatField):
            return
        # A setting from the command line is text, which would be shown as if typed in US units.
        with suppress(KeyError, forms.ValidationError):
            self.initial = {**self.initial, name: field.to_python(self.initial[name])}
        self.fields[name] = UsField(field, unit, self.initial.get(name))

    @property
    def chosen(self) -> dict[str, Any]:
        """Of a valid form: the settings that differ from the method's own defaults."""
        schemas = plain_settings(self.model)
        return {
            name: value
            for name, value in self.cleaned_data.items()
            if name in schemas and value not in (None, schemas[name].get("default"))
        }

    def amending(self, standing: Mapping[str, Any]) -> dict[str, Any]:
        """What equals the project's or the rig's choice is None, so that it goes on following."""
        defaults = {name: it.get("default") for name, it in plain_settings(self.model).items()}
        usual = defaults | dict(standing)
        return {
            name: None if it == usual.get(name) else it for name, it in self.cleaned_data.items()
        }

    def clean(self) -> dict[str, Any]:
        cleaned = {name: None if it == "" else it for name, it in self.cleaned_data.items()}
        self.cleaned_data = cleaned
        unseen = {name: it for name, it in self.initial.items() if name not in self.fields}
        known = self.model.model_fields
        given = {n: it for n, it in (unseen | cleaned).items() if n in known and it is not None}
        try:
            self.model.model_validate(given)
        except ValidationError as error:
            for fault in error.errors():
                self._add_fault(fault["loc"], fault["msg"].removeprefix("Value error, "))
        return cleaned

    def _add_fault(self, location: tuple[int | str, ...], message: str) -> None:
        """A rule about several settings belongs to the first that it names."""
        named = [word for word in message.split() if "_" in word and word in self.fields]
        for name in named:
            message = message.replace(name, f"“{self.fields[name].label}”")
        name = str(location[0]) if location else next(iter(named), "")
        self.add_error(name if name in self.fields else None, f"{message.rstrip('.')}.")


@cache
def plain_settings(model: type[Settings]) -> dict[str, Schema]:
    """The JSON schema of each setting that one control can hold."""
    properties = model.model_json_schema()["properties"]
    schemas = {name: _without_null(schema) for name, schema in properties.items()}
    return {name: each for name, each in schemas.items() if each.get("type") in PLAIN_TYPES}


def choice_label(choice: str) -> str:
    return CHOICE_LABELS.get(choice, choice.replace("_", " "))


def _without_null(schema: Schema) -> Schema:
    options = [option for option in schema.get("anyOf", ()) if option.get("type") != "null"]
    return schema | options[0] if len(options) == 1 else schema


def _field(schema: Schema) -> forms.Field:
    shared: dict[str, Any] = {
        "label": schema["title"],
        "help_text": escape(schema.get("description", "")),
        "initial": schema.get("default"),
        "required": False,
    }
    if "enum" in schema:
        unset = [("", "Not set")] if schema.get("default") is None else []
        choices = [(choice, choice_label(choice)) for choice in schema["enum"]]
        return forms.ChoiceField(choices=unset + choices, **shared)
    if schema["type"] == "boolean" and schema.get("default") is None:
        answers = [(None, "Not set"), (True, "Yes"), (False, "No")]
        return forms.NullBooleanField(widget=forms.Select(choices=answers), **shared)
    if schema["type"] == "boolean":
        return forms.BooleanField(**shared)
    if schema["type"] == "string":
        return forms.CharField(max_length=schema.get("maxLength"), **shared)
    number_field = forms.IntegerField if schema["type"] == "integer" else forms.FloatField
    return number_field(min_value=schema.get("minimum"), max_value=schema.get("maximum"), **shared)
