import pytest

from roadqa.ui.settings_form import SettingsForm
from workers.layers.spec import SurveySettings
from workers.methods import SPEC_NAMES, spec_named
from workers.texture.profile.spec import ProfileSettings
from workers.texture.readings.spec import ReadingsSettings


@pytest.mark.parametrize("name", SPEC_NAMES)
def test_an_untouched_form_chooses_nothing(name):
    model = spec_named(name).settings
    shown = {field.name: field.value() for field in SettingsForm(model)}
    form = SettingsForm(model, {key: "" if it is None else it for key, it in shown.items()})
    assert form.is_valid(), form.errors
    assert form.chosen == {}


def test_fields_take_their_words_bounds_and_choices_from_the_model():
    form = SettingsForm(ProfileSettings, only=["spike_factor", "height_unit"])
    spike, unit = form.fields.values()
    assert (spike.label, spike.initial, spike.min_value, spike.max_value) == (
        "Spike factor",
        3,
        1,
        100,
    )
    assert "chipseal" in spike.help_text
    assert unit.choices[:2] == [("", "Not set"), ("um", "µm")]


def test_tables_and_lists_get_no_field():
    fields = SettingsForm(ReadingsSettings).fields
    assert "volume_ml" in fields
    assert not {"mapping", "quantities", "temperature_table"} & set(fields)


def test_an_empty_field_stands_for_the_default():
    form = SettingsForm(ProfileSettings, {"spike_factor": "6"}, only=["spike_factor", "mode"])
    assert form.is_valid()
    assert form.cleaned_data == {"spike_factor": 6, "mode": None}
    assert form.chosen == {"spike_factor": 6}


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ({"reporting_length_m": "0.05"}, "reporting_length_m"),
        ({"end_mm": "0"}, "end_mm"),
        ({"spike_factor": "nan"}, "spike_factor"),
        ({"start_mm": "50", "end_mm": "20"}, "end_mm"),
    ],
)
def test_a_fault_lands_on_its_field(data, field):
    assert list(SettingsForm(ProfileSettings, data).errors) == [field]


def test_settings_that_are_not_shown_are_checked_with_the_rest():
    form = SettingsForm(
        ProfileSettings, {"end_mm": "20"}, only=["end_mm"], initial={"start_mm": 50}
    )
    assert "“End at (mm)” must be beyond" in form.errors["end_mm"][0]


def test_a_setting_from_the_command_line_is_converted_for_a_us_form():
    shown = {"only": ["wheelbase_m"], "units": "us", "initial": {"wheelbase_m": "0.508"}}
    field = SettingsForm(SurveySettings, **shown)["wheelbase_m"]
    assert (field.label, field.value()) == ("Wheelbase (in)", "20")
    form = SettingsForm(SurveySettings, {"wheelbase_m": "20"}, **shown)
    assert form.is_valid()
    assert form.chosen == {"wheelbase_m": 0.508}
