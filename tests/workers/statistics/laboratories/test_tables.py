import math

import pytest

from workers.contract import InputFile
from workers.methods import spec_named
from workers.refusals import Refusal

CLEAN = "lab,level,value\nA,1,1.5\nA,1,2.5\nB,1,3.5\nB,1,4.5\nC,1,5.5\nC,1,6.5\n"


@pytest.fixture
def run(tmp_path):
    def run_on(text, method="precision", **settings):
        (tmp_path / "round.csv").write_text(text)
        return spec_named(method).run([InputFile.at(tmp_path / "round.csv")], settings)

    return run_on


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Round 4\n\n" + CLEAN.replace(",", ";").replace(".", ",").upper() + "\nMean;;4\n",
        CLEAN.replace("A,1,2.5", " a ,1,2.5").replace("B,1,4.5", ",,4.5"),
        CLEAN.replace("value", "MTD (mm)").replace("lab,", "Laboratory code,"),
        CLEAN.replace(".5", ".5 %"),
        "Participant,Result 1,Result 2\nA,1.5,2.5\nB,3.5,4.5\nC,5.5,6.5\n",
        "Lab,Rep 1,Rep 2,Date\nA,1.5,2.5,2026-01-05\nB,3.5,4.5,\nC,5.5,6.5,\n",
    ],
)
def test_tables_as_people_save_them(run, text):
    (row,) = run(text).rows
    assert (row["p"], row["m"], row["s_r"]) == (3, 4, pytest.approx(math.sqrt(0.5)))
    assert row["s_R"] == pytest.approx(math.sqrt(4 + 0.5 / 2))


@pytest.mark.parametrize("method", ["precision", "proficiency"])
@pytest.mark.parametrize(("cell", "code"), [("<0.5", "censored_value"), ("lost", "not_a_number")])
@pytest.mark.parametrize(("was", "row"), [("1.5", 2), ("4.5", 5)])
def test_a_cell_that_is_no_number_is_named(run, method, cell, code, was, row):
    with pytest.raises(Refusal, match=f'row {row}: "{cell}" under "value"') as raised:
        run(CLEAN.replace(was, cell), method)
    assert raised.value.code == code


def test_a_missing_cell_is_left_out_and_named(run):
    outcome = run(CLEAN.replace("6.5", ""))
    assert outcome.rows[0]["m"] == pytest.approx(17.5 / 5)
    assert 'row 7 under "value"' in outcome.warnings[0].message


def test_a_laboratory_that_is_named_like_a_summary_is_not_dropped_in_silence(run):
    outcome = run("lab,value\nAB,1\nSD,2\nTK,3\nMean,2\n")
    assert outcome.warnings[0].message.endswith('left out: row 3, "SD".')


def test_single_replicates_give_reproducibility_alone(run):
    outcome = run("lab,value\nA,1\nB,2\nC,3\n")
    assert (outcome.rows[0]["s_r"], outcome.rows[0]["s_R"]) == (None, 1)
    assert "needs replicates" in outcome.warnings[0].message


def test_identical_values_have_no_spread(run):
    (row,) = run("lab,value\n" + "A,0.1\nB,0.1\nC,0.1\n" * 3).rows
    assert (row["m"], row["s_r"], row["s_R"]) == (0.1, 0, 0)


@pytest.mark.parametrize(
    ("text", "method", "code"),
    [
        ("lab,value\nA,1\nA,2\n", "precision", "too_few_laboratories"),
        ("lab,value\nA,1\nB,2\n", "proficiency", "too_few_laboratories"),
        ("lab,MTD,BPN\nA,1,60\nB,2,61\nC,2,61\n", "proficiency", "which_column"),
        ("lab,level,value\nA,1,1\nA,2,2\n", "proficiency", "which_level"),
        ("lab,value\nA,1\n,2\nC,3\n", "proficiency", "no_name"),
        ("Lab 1,Lab 2,Lab 3,Mean\n1,2,3,2\n2,3,4,3\n3,4,5,4\n", "proficiency", "labs_across"),
        ("item,value\n1,1\n2,2\n", "homogeneity", "too_few_items"),
    ],
)
def test_what_cannot_be_judged_is_refused(run, text, method, code):
    with pytest.raises(Refusal) as raised:
        run(text, method)
    assert raised.value.code == code


def one_to_a_row(headings, first, second):
    """Two levels of two laboratories, whose means are 3 and 13."""
    results = (("A", 1), ("A", 3), ("B", 3), ("B", 5))
    levels = ((first, 0), (second, 10))
    rows = (f"{lab},{its},{value + more}\n" for its, more in levels for lab, value in results)
    return f"Lab,{headings},Coverage (%)\n{''.join(rows)}"


SIDE_BY_SIDE = "\nA,1,3,11,13\nB,3,5,13,15\n"


@pytest.mark.parametrize(
    "text",
    [
        "Lab,Sample A Rep 1,Sample A Rep 2,Sample B Rep 1,Sample B Rep 2" + SIDE_BY_SIDE,
        "Lab,Sample A,,Sample B,\n,Rep 1,Rep 2,Rep 1,Rep 2" + SIDE_BY_SIDE,
        "Lab,A result 1,A result 2,B result 1,B result 2" + SIDE_BY_SIDE,
        "Lab,Test 1 (6 h),Test 2 (6 h),Test 1 (24 h),Test 2 (24 h)" + SIDE_BY_SIDE,
        "Lab,Test 6 h,Test 24 h\nA,2,12\nB,4,14\n",
        "Lab,Sample A,Sample B,Mean\nA,2,12,7\nB,4,14,9\n",
        one_to_a_row("Sample,Time (h)", "S,6", "S,24"),
        one_to_a_row("Reading time (h)", "6", "24"),
        one_to_a_row("Time", "6 h", "24 h"),
        one_to_a_row("Procedure", "Boiling", "Rolling bottle"),
        one_to_a_row("Test", "MTD", "BPN"),
        one_to_a_row("Aggregate,Binder", "Granite,50/70", "Basalt,50/70"),
        one_to_a_row("Unit", "mm", "in"),
    ],
)
def test_unlike_results_are_never_taken_for_replicates(run, text):
    assert [(row["p"], row["m"]) for row in run(text).rows] == [(2, 3), (2, 13)]


@pytest.mark.parametrize(
    "text",
    [
        "Lab,,Value\nA,,2\nB,,4\n",
        ",Lab,Value\n,A,2\n,B,4\n",
        "Lab,Sample,Value\nA,,2\nB,,4\n",
        "Lab,Rep 1,Rep 2\nA,2,\nB,4,\n",
        "Lab,Result 1,Result 2,U (k=2)\nA,2,,\nB,4,,\n",
        "Sample,Lab,Result 1,Result 2,U (k=2)\nS,A,2,,\nS,B,4,,\n",
        "Lab,Result 1,Result 2,Mean result\nA,1,3,2\nB,3,5,4\n",
        "Lab,1st test (mm),2nd test\nA,1,3\nB,3,5\n",
        "Lab,Value\nA,2\nB,4\nRobust mean,3\nAssigned value,9\n",
        "Sample,Lab,Value\nS,A,2\nS,B,4\nS,Mean,3\n",
        "Lab,Test A,Test B\nA,1,3\nB,3,5\n",
        "Lab,Test,Value\nA,1,1\nA,2,3\nB,1,3\nB,2,5\n",
        "Lab,Method,Unit,Time,Sample date,Value\nA,x,mm,9:00,1.2.2026,2\nB,y,MM,9:30,3.2.2026,4\n",
        "Lab,Value,Standard deviation,Comment on result\nA,2,0.1,\nB,4,0.2,late\n",
    ],
)
def test_empty_and_incidental_columns_change_nothing(run, text):
    assert [(row["p"], row["m"]) for row in run(text).rows] == [(2, 3)]
