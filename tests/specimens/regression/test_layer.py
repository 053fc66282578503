import math

import pytest

from tests.fixtures.people import api_as

# The line is 50 + 4·x, with residuals 1, −2, 0, 2, −1: s² = 10/3 and Sxx = 10.
DEPTHS_MM, BPN20S = [1, 2, 3, 4, 5], [55, 56, 62, 68, 69]
T_975_WITH_3 = 3.182446305


@pytest.fixture
def predicted(ask):
    def by_test():
        rows = ask("measurements/", quantity="bpn20_predicted").json()["results"]
        return {row["test"]: row for row in rows}

    return by_test


def test_it_predicts_with_the_closed_form_interval_inside_the_range_only(
    project, record, record_pairs, predicted
):
    record_pairs(DEPTHS_MM, BPN20S)
    inside, *outside = (record(500, {"mtd_mm": depth_mm}) for depth_mm in (4.5, 0.99, 5.01))
    rows = predicted()
    assert len(rows) == 6
    assert not rows.keys() & {test.pk for test in outside}
    half = T_975_WITH_3 * math.sqrt(10 / 3 * (1 + 1 / 5 + 1.5**2 / 10))
    row = rows[inside.pk]
    assert (row["low"], row["value"], row["high"]) == pytest.approx((68 - half, 68, 68 + half))
    assert row["basis"] == "indicative"
    assert not project.measurements.filter(quantity="bpn20_predicted").exists()


def test_it_predicts_only_from_the_texture_that_it_was_fitted_on(
    record, record_pairs, send, predicted
):
    pairs = record_pairs(DEPTHS_MM, BPN20S)
    record(500, {"mpd_mm": 3, "mtd_mm": 2.6}, method="scan")
    survey = send("survey.csv", "From (m),To (m),MTD (mm)\n600,610,2.5\n610,620,2.6\n")
    assert survey.tests.get().measurements.count() == 2
    assert set(predicted()) == {sand.pk for sand, _ in pairs}


def test_no_relation_gives_no_layer_until_new_tests_show_one(record_pairs, ask, predicted):
    def layers():
        return [each["key"] for each in ask("layers/").json()["quantities"]]

    record_pairs([1, 2, 3], [56, 54, 56])
    assert "bpn20_predicted" not in layers()
    assert ask("friction/layer/").json()["quantity"] is None
    assert predicted() == {}
    record_pairs(DEPTHS_MM * 2, BPN20S * 2, from_m=100)
    assert "bpn20_predicted" in layers()


def test_a_manager_chooses_its_options(project, manager, technician, record, predicted):
    for number, (mpd_mm, f8) in enumerate([(1, 4), (2, 4), (1, 5), (2, 6), (3, 5)]):
        record(20 * number, {"mpd_mm": mpd_mm, "f8": f8}, method="scan")
        record(20 * number, {"bpn20": 30 + 10 * (0.2 + 0.8 * mpd_mm) + 18 * f8})
    inside, outside = (record(500, {"mpd_mm": 1.5, "f8": f8}, method="scan") for f8 in (4.5, 7))
    url = f"/api/v1/projects/{project.pk}/friction/layer/"
    assert api_as(technician).patch(url, {"on": "both"}).status_code == 403
    assert api_as(manager).patch(url, {"on": "f8", "texture": "profile"}).status_code == 400
    assert api_as(manager).patch(url, {"on": "both"}).json()["options"]["on"] == "both"
    assert predicted()[inside.pk]["value"] == pytest.approx(30 + 14 + 81)
    assert outside.pk not in predicted()
    api_as(manager).patch(url, {"on": "f8"})
    # Sxy = 18·2.8 + 8·0.8 and Sxx = 2.8, about the means 4.8 and 132.8.
    assert predicted()[inside.pk]["value"] == pytest.approx(132.8 - 0.3 * 56.8 / 2.8)
