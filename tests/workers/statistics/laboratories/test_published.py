"""The worked examples of ISO 5725-2, ISO 13528, ASTM E691 and NIST, to their printed digits."""

import csv
from collections import defaultdict
from dataclasses import replace

import pytest

from tests.outside_data import outside
from workers.contract import InputFile
from workers.methods import spec_named
from workers.statistics.laboratories import critical
from workers.statistics.laboratories.cells import cells_of
from workers.statistics.laboratories.consistency import consistency_of
from workers.statistics.laboratories.precision import precision_of


def rows_of(name):
    with outside(f"interlab/{name}").open() as stream:
        return list(csv.DictReader(stream))


def run(method, name, **settings):
    return spec_named(method).run([InputFile.at(outside(f"interlab/{name}"))], settings)


def as_printed(text):
    return pytest.approx(float(text), abs=0.50001 * 10.0 ** -len(text.partition(".")[2]))


def cells_in(rows, by):
    results = defaultdict(list)
    for row in rows:
        results[row[by]].append(float(row["value"]))
    return cells_of(results)


def rounded_coal_tests(level):
    rows = [row for row in rows_of("iso5725-2/coal_sulfur.csv") if row["level"] == level]
    cells = [
        replace(it, mean=round(it.mean, 3), sd=round(it.sd, 3)) for it in cells_in(rows, "lab")
    ]
    return consistency_of(cells).tests


@pytest.mark.parametrize("name", ["coal_sulfur", "creosote"])
def test_iso_5725(name):
    levels = {row["level"]: row for row in run("precision", f"iso5725-2/{name}.csv").rows}
    answers = [row for row in rows_of("iso5725-2/answers.csv") if row["dataset"] == name]
    assert len(answers) > 30
    for answer in answers:
        level, key = answer["level"], answer["statistic"]
        is_rounded = "rounded" in answer["computed_on"]
        found = rounded_coal_tests(level)[key].statistic if is_rounded else levels[level][key]
        assert found == as_printed(answer["published"]), answer


def test_astm_e691():
    outcome = run("precision", "astm-e691/glucose_ILS_variant.csv", standard="e691")
    levels = {row["level"]: row | {"mean": row["m"]} for row in outcome.rows}
    levels["all"] = {
        "h_critical_0.5pct_p8": critical.mandel_h(8, 0.005),
        "k_critical_0.5pct_p8_n3": critical.mandel_k(8, 3, 0.005),
    }
    answers = rows_of("astm-e691/glucose_ILS_variant_answers.csv")
    printed = {(row["material"], row["statistic"]): row["published"] for row in answers}
    for (material, key), text in printed.items():
        if key.startswith("s_R"):
            key, text = "s_R", max(text, printed[material, "s_r"], key=float)
        assert levels[material][key] == as_printed(text)


def test_iso_13528():
    atrazine = run("proficiency", "iso13528/atrazine.csv").values
    names = {"MADe": "made", "nIQR": "niqr", "algA_mean": "assigned", "algA_sd": "sd"}
    found = {
        "atrazine": atrazine
        | {printed: atrazine[ours] for printed, ours in names.items()}
        | {"sd": atrazine["sample_sd"]},
        "arsenic_homogeneity": run("homogeneity", "iso13528/arsenic_homogeneity.csv").values,
    }
    for answer in rows_of("iso13528/answers.csv"):
        assert found[answer["dataset"]][answer["statistic"]] == as_printed(answer["published"])


def test_iso_13528_scores():
    fixed = {"assigned": 0.044, "sd": 0.0066, "assigned_uncertainty": 0.0041}
    scores = run("proficiency", "iso13528/mercury_scores.csv", **fixed).rows
    for score, answer in zip(scores, rows_of("iso13528/mercury_scores.csv"), strict=True):
        for key in ("z", "z_prime", "zeta", "En"):
            assert score[key] == as_printed(answer[key])


def test_nist_analysis_of_variance():
    found = precision_of(cells_in(rows_of("nist/SiRstv.csv"), "group"))
    ours = {"ms_between": found.mean_square_between, "ms_within": found.s_r**2}
    ours |= {"F": ours["ms_between"] / ours["ms_within"], "residual_sd": found.s_r}
    answers = [row for row in rows_of("nist/answers.csv") if row["dataset"] == "SiRstv"]
    certified = {row["statistic"]: float(row["certified"]) for row in answers}
    assert ours == pytest.approx(certified, rel=1e-11)


def test_the_standard_s_stragglers_and_outliers_are_flagged():
    flags = {
        (warning.code, warning.message.partition(" as ")[0])
        for warning in run("precision", "iso5725-2/coal_sulfur.csv").warnings
    }
    assert ("straggler", "Level 3: Cochran's test flags laboratory 5") in flags
    assert ("straggler", "Level 2: Grubbs' test for two flags laboratory 6 and 3") in flags


def test_two_samples_side_by_side_are_two_levels():
    rows = run("precision", "astm-e2489/two_sample.csv").rows
    assert [(row["level"], row["p"], row["s_r"]) for row in rows] == [
        ("sample1", 30, None),
        ("sample2", 30, None),
    ]
    outcome = run("proficiency", "astm-e2489/two_sample.csv", level="sample1")
    assert outcome.values["median"] == pytest.approx(1.37)
    assert [row["signal"] for row in outcome.rows if row["lab"] == "27"] == ["action"]
