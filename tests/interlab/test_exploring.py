from math import sqrt

import pytest

from tests.interlab.pooling import get, imported, post, records, rows


def test_a_cell_never_mixes_procedures_times_scales_or_additives(labs):
    north, east, _ = labs
    imported(north, rows(60, 70) + rows(99, test="EN 12697-11,6") + rows(5, test="ASTM D3625,24"))
    imported(east, rows(80) + rows(95, additive="Amine,0.3"), is_named=True)
    scaled = b"Aggregate,Binder,Procedure,Time (h),Scale,Coverage\n"
    scaled += b"Granite,50/70,EN 12697-11,24,percent,10"
    imported(east, scaled, name="other.csv", is_named=True)
    answer = get(north, "matrix/")
    (cell,) = answer["cells"]
    assert (cell["n"], cell["mean"], cell["sd"], cell["laboratories"]) == (3, 70, 10, 2)
    assert (cell["my_n"], cell["my_mean"]) == (2, 65)
    assert sorted(answer["protocols"].values()) == [1, 1, 1, 4]
    assert get(north, "matrix/", treatment="Amine, 0.3 %")["cells"][0]["mean"] == 95


def test_a_distribution_marks_my_laboratory(labs):
    imported(labs[0], rows(60, 72.4))
    imported(labs[1], rows(70, 100))
    answer = get(labs[0], "distribution/")
    bins = {each["value"]: (each["n"], each["my_n"]) for each in answer["bins"] if each["n"]}
    assert bins == {60: (1, 1), 70: (2, 1), 100: (1, 0)}
    assert [each["is_mine"] for each in answer["laboratories"]] == [False, True]
    assert answer["all"]["median"] == pytest.approx(71.2)


def test_an_additive_is_compared_within_a_laboratory_and_its_materials(labs):
    for lab, plain, dosed in zip(labs, (40, 60, 50), (50, 80, 80), strict=True):
        unpaired = rows(100, aggregate="Limestone", additive="Amine,0.3")
        imported(lab, rows(plain) + rows(dosed, additive="Amine,0.3") + unpaired)
    (effect,) = get(labs[0], "effects/")["effects"]
    # Gains of 10, 20 and 30, and Student's t for two degrees of freedom.
    assert (effect["pairs"], effect["gain"]) == (3, 20)
    assert effect["upper"] == pytest.approx(20 + 4.3027 * 10 / sqrt(3), abs=1e-3)


def test_every_word_of_a_search_must_match(labs):
    imported(labs[0], rows(60) + rows(70, binder="70/100") + rows(80, aggregate="Basalt"))
    assert [each["coverage_pct"] for each in records(labs[1], q="GRAN 70/100")] == [70]
    assert records(labs[1], q=".*") == records(labs[1], mine=True) == []
    assert len(records(labs[1], aggregate="granite")) == 2
    assert get(labs[1], "matrix/", q="nothing")["cells"] == []


def test_merged_names_count_together_until_they_are_separated(labs):
    north, east, _ = labs
    imported(east, rows(60) + rows(70, aggregate="GRANITE ") + rows(80, aggregate="Granit"))
    assert post(east, "lists/aggregate/merge/", name="Granit", into="Granite").status_code == 403
    merged = post(north, "lists/aggregate/merge/", name="Granit", into="Granite").json()
    assert merged == [{"name": "Granite", "records": 3, "merged": ["Granit"]}]
    imported(north, rows(90, aggregate="granit"))
    assert [cell["n"] for cell in get(east, "matrix/")["cells"]] == [4]
    assert post(north, "lists/aggregate/merge/", name="Granite", into="Granit").status_code == 400
    post(north, "lists/aggregate/merge/", name="Granit", into=None)
    assert [cell["n"] for cell in get(east, "matrix/")["cells"]] == [2, 2]


def test_two_standards_cannot_be_merged(labs):
    imported(labs[0], rows(60) + rows(70, test="ASTM D3625,24"))
    first, second = (each["name"] for each in get(labs[0], "lists/procedure/"))
    refused = post(labs[0], "lists/procedure/merge/", name=first, into=second)
    assert refused.json()["error"]["code"] == "standard"


def test_an_empty_pool_answers_every_question(labs):
    assert get(labs[0], "matrix/")["cells"] == get(labs[0], "effects/")["effects"] == []
    assert get(labs[0], "distribution/")["all"] is None
    for view in ("matrix", "distribution", "additives", "records", "gallery"):
        assert b"The pool is empty" in labs[0].pages.get(labs[0].url(), {"view": view}).content
