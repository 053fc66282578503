from tests.coating.trays import by_eye
from tests.interlab import pooling
from tests.interlab.rounds.steps import Run, ok, refusal

BOTTLE = {"procedure": "Rolling bottle (EN 12697-11)", "reading_h": 24}
VISUAL = {"sample": "A", "quantity": "visual_coverage_pct", **BOTTLE}


def tray(lab, value, **record):
    return by_eye(lab.project, lab.owner, value, **pooling.TRAY | record).pk


def send(run, lab, *tests):
    return run.post("results/", {"results": [{"item": run.items[0], "tests": tests}]}, lab)


def pooled(lab, **choices):
    pooling.shared(lab, pooling.own_results(lab, **choices))
    return sorted(each["coverage_pct"] for each in pooling.records(lab) if each["is_mine"])


def test_a_rounds_trays_are_pooled_only_under_the_code(labs):
    run, lab = Run(labs[0], VISUAL), labs[1]
    ok(send(run, lab, tray(lab, 71)))
    tray(lab, 85, conditioning_h=6)
    tray(lab, 40, aggregate="Granite")
    assert pooled(lab, is_named=True) == [40]
    assert pooled(lab, is_named=False) == [40, 71, 85]


def test_trays_whose_values_are_typed_in_are_known_all_the_same(labs):
    lab = labs[1]
    tray(lab, 30, aggregate="Basalt")
    run = Run(labs[0], VISUAL)
    tray(lab, 71.3)
    tray(lab, 40, aggregate="Granite")
    assert pooled(lab, is_named=True) == [30], "either new tray may be the round's"
    ok(run.send(lab, [71.3]))
    assert pooled(lab, is_named=True) == [30, 40]
    table = pooling.previewed(lab, pooling.rows(71.3, 55), is_named=True)
    assert table["record_count"] == 1
    assert "proficiency round" in table["notes"][-1]


def test_a_sample_that_is_pooled_by_name_cannot_be_sent(labs):
    first = tray(labs[1], 71)
    pooled(labs[1], is_named=True)
    run = Run(labs[0], VISUAL)
    for test in (first, tray(labs[1], 75)):
        assert "under your name" in refusal(send(run, labs[1], test))
    ok(send(run, labs[2], tray(labs[2], 71)))


def test_ten_minutes_are_the_same_however_they_are_rounded_to_hours(labs):
    run, lab = Run(labs[0], VISUAL | {"reading_h": 0.17}), labs[1]
    tested = tray(lab, 71, conditioning_h=10 / 60)
    tray(lab, 40, aggregate="Granite", conditioning_h=15 / 60)
    assert pooled(lab, is_named=True) == [40]
    ok(send(run, lab, tested))
