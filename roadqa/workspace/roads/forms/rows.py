"""Small tables of fields, in which an emptied row is a removed row."""

from typing import Any

from django import forms


class RowForm(forms.Form):
    def __init__(self, *args: Any, **options: Any):
        super().__init__(*args, **options)
        self.empty_permitted = True

    def has_changed(self) -> bool:
        """Whether it holds anything. A row that was left as it stood must still be read."""
        return any(str(field.data or "").strip() for field in self)


def rows_of(
    form: type[RowForm], data: Any, prefix: str, initial: list[dict[str, Any]], **options: Any
) -> forms.BaseFormSet:
    rows = forms.formset_factory(form, extra=0 if initial else 1)
    return rows(data, prefix=prefix, initial=initial, form_kwargs=options)
