"""The form on which a laboratory gives its results. An item left blank keeps what it had."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms

from roadqa.interlab.models import RoundItem
from roadqa.interlab.rounds.own_tests import OwnTest
from roadqa.interlab.rounds.sending import Entry
from roadqa.interlab.rounds.values import check_value, typed_number
from workers.refusals import Refusal


class Reading(forms.CharField):
    def __init__(self, label: str, item: RoundItem, is_result: bool = True):
        widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})
        super().__init__(label=label, required=False, max_length=60, widget=widget)
        self.item, self.is_result = item, is_result

    def clean(self, value: Any) -> float | None:
        place = f"{self.item.sample}, {self.label}"
        try:
            number = typed_number(super().clean(value), place)
            if number is not None and self.is_result:
                check_value(self.item, number, place)
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from refusal
        return number


class EntryForm(forms.Form):
    def __init__(
        self, data: Any, items: Sequence[RoundItem], tests: Mapping[int, Sequence[OwnTest]]
    ):
        super().__init__(data)
        self.items = items
        for item in items:
            for number, name in enumerate(self._results(item), 1):
                self.fields[name] = Reading(f"Result {number}", item)
            self.fields[f"u-{item.pk}"] = Reading("Uncertainty U", item, is_result=False)
            self.fields[f"tests-{item.pk}"] = forms.TypedMultipleChoiceField(
                label="Your tests",
                coerce=int,
                required=False,
                widget=forms.CheckboxSelectMultiple,
                choices=[(test.id, _described(item, test)) for test in tests.get(item.pk, ())],
            )

    @staticmethod
    def _results(item: RoundItem) -> list[str]:
        return [f"value-{item.pk}-{number + 1}" for number in range(item.replicates)]

    def rows(self, standing: Mapping[int, Any]) -> Iterator[dict[str, Any]]:
        for item in self.items:
            readings = [self[name] for name in (*self._results(item), f"u-{item.pk}")]
            tests = self[f"tests-{item.pk}"]
            yield {
                "item": item,
                "readings": readings,
                "tests": tests,
                "sent": standing.get(item.pk),
            }

    def entries(self) -> list[Entry]:
        found, data = [], self.cleaned_data
        for item in self.items:
            values = [data[name] for name in self._results(item) if data[name] is not None]
            tests, uncertainty = data[f"tests-{item.pk}"], data[f"u-{item.pk}"]
            if values or tests or uncertainty is not None:
                found.append(Entry(item.pk, values, tests, uncertainty))
        return found


def _described(item: RoundItem, test: OwnTest) -> str:
    day = f", {test.tested_on.day} {test.tested_on:%b %Y}" if test.tested_on else ""
    value = f"{test.value:.{item.decimals}f} {item.unit}".strip()
    return f"{test.name}{day}: {value} ({test.basis})"
