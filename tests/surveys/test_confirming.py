import pytest

from roadqa.results.editing import edit_tests, reinstate_tests, retract_tests
from roadqa.results.surfaces import mixes_along
from roadqa.surveys.asbuilt import layers_at
from roadqa.surveys.models import ConfirmedSurvey
from tests.surveys.conftest import march
from workers.refusals import Refusal


def on_top(works, day, **options):
    lying = layers_at(works.site, works.right, march(day), **options)
    return [(each.from_m, each.to_m, each.layer) for each in lying]


def test_a_survey_counts_from_its_date_and_only_where_it_went(works):
    test = works.survey(march(4), (300, 100, works.binder), (300, 400, works.base))
    assert on_top(works, 3) == on_top(works, 4, without=test) == [(0, 1000, None)]
    assert on_top(works, 4) == [
        *((0, 100, None), (100, 300, works.binder)),
        *((300, 400, works.base), (400, 1000, None)),
    ]


def test_confirming_again_replaces_and_erases_nothing(works):
    test = works.survey(march(4), (0, 300, works.base))
    works.survey(march(4), (0, 250, works.base), test=test)
    assert on_top(works, 4) == [(0, 250, works.base), (250, 1000, None)]
    assert [each.extents.get().to_m for each in ConfirmedSurvey.objects.all()] == [250, 300]


def test_a_survey_follows_its_test_when_retracted_or_redated(works):
    survey, spot = works.survey(march(4), (0, 1000, works.base)), works.test(march(5))
    assert spot.layer == "Base"
    retract_tests(works.project, [survey], works.user, "Wrong lane")
    spot.refresh_from_db()
    assert (on_top(works, 9), spot.layer) == ([(0, 1000, None)], "")
    reinstate_tests(works.project, [survey], works.user)
    edit_tests(works.project, [survey], works.user, tested_on=march(7))
    assert [on_top(works, day)[0][2] for day in (6, 7)] == [None, works.base]


def test_other_methods_can_ask_for_the_mix_on_top(works):
    works.surface.mix = works.project.mixes.create(name="SMA 11")
    works.surface.save()
    works.survey(march(4), (0, 200, works.surface))
    works.survey(march(5), (0, 500, works.surface), (500, 900, works.base))
    assert mixes_along(works.site, works.right, march(5)) == [(0, 500, works.surface.mix_id)]


@pytest.mark.parametrize("spans", [[(0, 300), (200, 400)], [(1200, 1300)], [(0, float("nan"))]])
def test_extents_that_cannot_be_are_refused(works, spans):
    with pytest.raises(Refusal):
        works.survey(march(4), *((*span, works.base) for span in spans))
