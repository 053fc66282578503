import pytest
from django.core.exceptions import ValidationError

from roadqa.projects.mixes import save_mix
from roadqa.projects.models import Mix
from roadqa.projects.names import name_words


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("P-01", "p1", True),
        ("P.01", "P1", True),
        ("km 012,05", "KM 12.05", True),
        ("km 12.05", "km 12.5", False),
        ("12,050", "12,50", False),
        ("SMA 11+", "SMA 11", False),
    ],
)
def test_zeros_count_only_after_a_decimal_mark(one, other, are_alike):
    assert (name_words(one) == name_words(other)) is are_alike


@pytest.mark.parametrize(("one", "other"), [("ถนนดี", "ถนนดู"), ("पुल 1", "पाल 1")])
def test_a_vowel_written_as_a_mark_tells_names_apart(one, other):
    assert name_words(one) != name_words(other)
    assert name_words(one) == name_words(f" {one}.")


def test_two_mixes_cannot_have_names_that_a_sheet_would_confuse(project):
    save_mix(Mix(project=project), name="SMA 11")
    save_mix(Mix(project=project), name="SMA 11+")
    with pytest.raises(ValidationError, match="already has a mix"):
        save_mix(Mix(project=project), name="SMA-11")
