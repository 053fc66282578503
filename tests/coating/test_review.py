import io

import numpy as np
import pytest
from django.db import connection
from PIL import Image

from roadqa.coating.confirmed import confirmed_results
from roadqa.results.editing import retract_tests
from roadqa.results.submitting import resubmit
from roadqa.storage.folder import FolderStore
from tests.coating.trays import address, fresh, photographed
from tests.fixtures.people import api_as, signed_in


@pytest.fixture
def tray(project, technician):
    return photographed(project, technician, 1, lights=3)


@pytest.fixture
def act(tray, technician):
    api = api_as(technician)

    def post(path, **said):
        return api.post(address(tray, f"review/{path}/"), said, format="json").json()

    post.review = lambda: api.get(address(tray, "review/")).json()
    post.map = lambda layer: np.asarray(Image.open(io.BytesIO(api.get(layer["map"]).content)))
    return post


def corrected(review, name):
    return review["layers"]["corrected"]["values"][name]


def test_figures_follow_each_correction_and_its_undoing(tray, act):
    start = act.review()
    first, *others = start["stones"]
    review = act("corrections", kind="exclude", point=first["point"])
    areas, covered = ([stone[name] for stone in others] for name in ("area_px", "coverage_pct"))
    assert corrected(review, "coverage_pct") == pytest.approx(np.average(covered, weights=areas))
    assert review["layers"]["corrected"]["left_out"] == [first["id"]]
    assert fresh(tray).test.analysis.values["stone_count"] == 6, "nothing counts until confirmed"

    assert act("undo")["layers"] == start["layers"]
    assert corrected(act("redo"), "stone_count") == 5
    act("undo")
    review = act("corrections", kind="merge", points=[stone["point"] for stone in others[:2]])
    assert (corrected(review, "stone_count"), review["can_redo"]) == (5, False)
    packed = act.map(review["layers"]["corrected"])
    assert len(np.unique(packed[..., 2])) == 5 + 1
    assert act("redo")["error"]["code"] == "nothing_to_redo"


def test_a_confirmed_result_is_measured_and_outlasts_a_rerun(
    project, technician, tray, act, run_jobs
):
    stone = act.review()["stones"][0]
    act("corrections", kind="grade", point=stone["point"], grade=2, reason="Flaking")
    review = act("corrections", kind="brush", film=1, radius=0.1, points=[stone["point"]])
    assert review["stones"][0]["coverage_pct"] < 5 < stone["coverage_pct"]
    assert act("confirm", stamp=review["stamp"])["is_confirmed"]
    act("confirm", stamp=review["stamp"])
    assert tray.test.analyses.count() == 3, "recorded, photographed, and confirmed once"

    resubmit(tray.test.submission, technician, settings={"layout": "loose"})
    run_jobs()
    analysis, later = fresh(tray).test.analysis, act.review()
    coverage = project.measurements.current().get(quantity="coverage_pct")
    assert (coverage.value, coverage.basis) == (corrected(review, "coverage_pct"), "measured")
    assert analysis.values["automatic_coverage_pct"] > coverage.value
    assert analysis.bases["automatic_coverage_pct"] == "indicative"
    assert (later["is_loose"], later["is_confirmed"]) == (True, False)
    assert [each["applies"] for each in later["corrections"]] == [True, True]
    [result] = confirmed_results([project])
    assert (result.method, result.values["stone_count"]) == ("photo", 6)
    assert all(path.exists() for path in result.files.values())
    page = signed_in(technician).get(f"/projects/{project.pk}/tests/{tray.pk}/").text
    assert "Confirmed by Technician" in page
    assert "overlay.jpg" in page


def test_nobody_confirms_what_they_have_not_seen(act):
    seen = act.review()
    for stone in seen["stones"]:
        assert act("confirm", stamp="other")["error"]["code"] == "changed_meanwhile"
        review = act("corrections", kind="exclude", point=stone["point"])
    assert act("confirm", stamp=review["stamp"])["error"]["code"] == "nothing_counted"


def test_bad_corrections_say_what_is_wrong_and_change_nothing(project, technician, tray, act):
    point = act.review()["stones"][0]["point"]
    for said, words in (
        ({"kind": "grade", "point": point, "grade": 3, "reason": " "}, "Say why"),
        ({"kind": "grade", "point": point, "grade": 3.2, "reason": "x"}, "in halves"),
        ({"kind": "exclude", "point": [0, 0]}, "no stone"),
        ({"kind": "exclude", "point": [2, 0]}, "point"),
        ({"kind": "merge", "points": [point, point]}, "two different"),
        ({"kind": "split", "points": [point, point]}, "right across"),
        ({"kind": "adopt", "classes": "../x", "over": ""}, "kind"),
    ):
        assert words in act("corrections", **said)["error"]["message"]
    assert act("retrain")["error"]["code"] == "no_strokes"
    retract_tests(project, [tray.test], technician, "Wrong bottle")
    assert act("corrections", kind="exclude", point=point)["error"]["code"] == "retracted"
    assert not tray.corrections.exists()


def test_no_file_is_stored_while_the_tray_is_locked(tray, act, monkeypatch):
    adopt, outside, depths = FolderStore.adopt, len(connection.atomic_blocks), []

    def noting(*arguments):
        depths.append(len(connection.atomic_blocks))
        adopt(*arguments)

    monkeypatch.setattr(FolderStore, "adopt", noting)
    strokes = []
    for stone in act.review()["stones"][:2]:
        act("corrections", kind="brush", film=1, radius=0.1, points=[stone["point"]])
        strokes.append(fresh(tray).strokes)
    for step in ("undo", "undo", "redo"):
        review = act(step)
        strokes.append(fresh(tray).strokes)
    act("confirm", stamp=review["stamp"])
    assert strokes[2:] == [strokes[0], "", strokes[0]]
    assert strokes[0] != strokes[1]
    assert fresh(tray).confirmed
    assert set(depths) == {outside}


def test_strokes_retrain_a_preview_that_can_be_taken_and_undone(act, run_jobs):
    for stone in act.review()["stones"][:3]:
        painted = act("corrections", kind="brush", film=1, radius=0.1, points=[stone["point"]])
    act("retrain")
    assert [job.queue for job in run_jobs()] == ["quick"]
    preview_pct = act.review()["layers"]["preview"]["values"]["coverage_pct"]
    assert preview_pct < corrected(painted, "coverage_pct"), "it calls film bare elsewhere too"
    taken = act("adopt")
    assert (corrected(taken, "coverage_pct"), "preview" in taken["layers"]) == (preview_pct, False)
    assert act("undo")["stamp"] == painted["stamp"]
