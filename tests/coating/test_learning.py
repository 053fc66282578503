from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from roadqa.coating import recording, reviewing, trees, validating
from roadqa.coating.examples import TRAINABLE
from roadqa.coating.review import Review
from roadqa.projects.access import Access
from roadqa.results.editing import retract_tests
from roadqa.results.submitting import resubmit
from roadqa.storage.files import Stored
from roadqa.training.choosing import freeze, offers_for
from roadqa.training.models import Validation
from roadqa.training.runs import start_run
from tests.coating.trays import confirmed, fresh, photographed, rendered
from tests.fixtures.people import api_as, signed_in
from workers.coating.corrections.acts import Brush, Grade
from workers.refusals import Refusal

LIMESTONE = {"aggregate": "Limestone"}


def test_strokes_train_a_model_whose_rerun_leaves_what_was_confirmed(project, manager, run_jobs):
    trays = [photographed(project, manager, seed, LIMESTONE, held_for=1) for seed in (1, 2, 3, 4)]
    for tray in trays:
        recording.add_estimate(tray, manager, "Operator A", 70)
    trays = [fresh(tray) for tray in trays]
    for tray in trays[:3]:
        for film, stone in zip((1, 4), Review(tray).stone_rows(), strict=False):
            reviewing.correct(tray, manager, Brush(film=film, radius=0.05, points=[stone["point"]]))
    signed = {tray: confirmed(tray, manager).test.analysis.values for tray in trays}
    access = Access(manager, project)
    offers = offers_for(access, TRAINABLE)
    assert [offer.candidate.test_id for offer in offers] == [tray.pk for tray in trays[:3]]
    start_run(access, freeze(access, TRAINABLE, offers), {"segmenter": "xgboost", "pixels": 2000})
    assert [job.problem for job in run_jobs()] == [None]

    api, models = api_as(manager), f"/api/v1/projects/{project.pk}/models/coating/"
    api.post(f"{models}versions/1/promote/")
    assert validating.Comparison(project).outdated_count == 2
    api.post(f"{models}rerun/")
    assert [job.problem for job in run_jobs()] == [None] * 4
    for tray, before in signed.items():
        after = fresh(tray).test.analysis.values
        assert after["coverage_pct"] == before["coverage_pct"]
        assert after["automatic_coverage_pct"] != before["automatic_coverage_pct"]
    comparison = validating.Comparison(project)
    assert (len(comparison.pairs), comparison.learnt_count) == (2, 2)


def test_a_validation_holds_only_for_what_it_was_checked_on(project, manager, run_jobs):
    access, trays = Access(manager, project), []
    for seed in range(1, 9):
        with pytest.raises(Refusal, match=f"So far: {seed - 1}"):
            validating.validate(access, 10)
        trays.append(photographed(project, manager, seed, LIMESTONE, held_for=1))
        recording.add_estimate(trays[-1], manager, "Operator A", rendered(seed).coverage_pct + 2)
        recording.add_estimate(trays[-1], manager, "Not blind", 0)
    page = f"/projects/{project.pk}/coating/validation/"
    assert "tolerance of 0.5" in signed_in(manager).post(page, {"tolerance_pct": 0.5}).text
    assert "Validated on" in signed_in(manager).post(page, {"tolerance_pct": 10}, follow=True).text

    def basis(tray):
        return fresh(tray).test.measurements.current().get(quantity="coverage_pct").basis

    assert basis(trays[0]) == "indicative", "until it is rerun"
    new = photographed(project, manager, 11, LIMESTONE)
    assert basis(new) == "validated"
    assert basis(photographed(project, manager, 12, LIMESTONE, bare=0.8)) == "indicative"
    for aggregate, wanted in (("Granite", "indicative"), ("limestone", "validated")):
        recording.describe_trays([new], manager, {"aggregate": aggregate})
        run_jobs()
        assert basis(new) == wanted
    retract_tests(project, [trays[0].test], manager, "Wrong bottle")
    resubmit(new.test.submission, manager)
    run_jobs()
    assert basis(new) == "indicative"


def test_confirmed_trays_cannot_vouch_for_the_model_that_read_them(project, manager):
    confirmed(photographed(project, manager, 1, LIMESTONE), manager)
    api, address = api_as(manager), f"/api/v1/projects/{project.pk}/coating/validation/"
    said = api.get(address).json()
    assert (said["pairs"], said["rmse_pct"]) == ([], None)
    assert "So far: 0" in api.post(address, {"tolerance_pct": 5}, format="json").text
    asked = {"tolerance_pct": 5, "against": "confirmed"}
    assert "not a valid choice" in api.post(address, asked, format="json").text


def test_upgrading_withdraws_validations_against_confirmed_trays(project):
    figures = {"error": 0, "bias": 0, "n": 8, "tolerance": 5, "method": "coating"}
    for reference in ("confirmed", "estimates"):
        Validation.objects.create(
            organisation=project.organisation, correction={"reference": reference}, **figures
        )
    step = import_module("roadqa.coating.migrations.0002_independent_validations")
    step.withdraw(apps, connection.schema_editor())
    assert Validation.objects.get(withdrawn_at=None).correction == {"reference": "estimates"}


def test_a_laboratorys_own_tree_grades_its_unconfirmed_trays(
    project, manager, run_jobs, monkeypatch
):
    client, page = signed_in(manager), f"/projects/{project.pk}/coating/grades/"
    client.post(page)
    run_jobs()
    assert "needs at least 14" in client.get(page).text
    *graded, waiting = (photographed(project, manager, seed, lights=3) for seed in (1, 2, 3, 4))
    for tray in graded:
        for stone in Review(tray).stone_rows():
            reviewing.correct(tray, manager, Grade(point=stone["point"], grade=2, reason="Strict"))
        confirmed(tray, manager)
    client.post(page)
    run_jobs()
    assert "18 of 18 stones" in client.get(page).text
    assert len(offers_for(Access(manager, project), TRAINABLE)[0].example.facts) == 1 + 6

    depths, write = [], Stored.write_bytes

    def noting_transactions(file, content):
        depths.append(len(connection.atomic_blocks))
        write(file, content)

    monkeypatch.setattr(Stored, "write_bytes", noting_transactions)
    by_default = waiting.test.analysis.values["grade"]
    for number, grade in ((1, 2), (None, by_default)):
        trees.use_tree(Access(manager, project), number)
        assert len(run_jobs()) == 1
        assert fresh(waiting).test.analysis.values["grade"] == grade
    assert by_default > 2
    assert set(depths) == {len(connection.atomic_blocks)}, "no file is stored within a commit"
