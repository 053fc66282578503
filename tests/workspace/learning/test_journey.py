"""A manager's way through the pages, and a program's through the API."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.jobs.models import Job
from roadqa.results.editing import retract_tests
from roadqa.results.models import Analysis, Test
from roadqa.training.models import Comparison, DataSet, Run
from roadqa.training.promoting import promote
from roadqa.training.validations import record_validation
from roadqa.workspace.learning.figures import breakdowns, columns_of
from roadqa.workspace.learning.rerunning import QUICK_COUNT, awaiting_rerun, rerun
from tests.fixtures.learning import add_specimens, evidence, trained
from tests.fixtures.people import api_as, signed_in
from tests.training.toy import model_file
from workers.learning.card import Evaluation
from workers.learning.learner import Metric


@pytest.fixture
def here(project):
    return f"/projects/{project.pk}/models/toy/"


def depths():
    return [test.analysis.values["mtd_mm"] for test in Test.objects.all() if test.is_current]


def test_train_compare_promote_and_rerun_on_the_pages(access, here, run_jobs):
    client = signed_in(access.user)
    assert "have none. Upload more readings." in client.get(f"{here}train/").text
    (test, *_) = add_specimens(access.project, access.user, 5)
    ticked = client.get(f"{here}train/").context["form"]["examples"].value()
    run_page = client.post(f"{here}train/", {"examples": ticked, "advanced-epochs": 2}).url
    assert "Cancel" in client.get(run_page).text
    run_jobs()
    assert "Compare with version 0" in client.get(run_page).text
    assert "0.250" in client.get(f"{here}versions/1/").text
    compared = client.post(f"{here}compare/", {"versions": [0, 1]}).url
    run_jobs()
    (line,) = client.get(compared).context["lines"]
    assert [(cell.text, cell.is_best) for cell in line.cells] == [("1.000", False), ("0.250", True)]
    assert "Rerun 5 uploads" in client.post(f"{here}versions/1/promote/", follow=True).text
    assert "5 uploads to go" in client.post(f"{here}rerun/", follow=True).text
    run_jobs()
    assert depths() == [1.75] * 5
    assert Analysis.objects.filter(state="superseded").count() == 5
    assert (
        ">Version 1</a>" in client.get(f"/projects/{test.project_id}/tests/{test.pk}/panel/").text
    )
    record = client.get(f"/projects/{test.project_id}/tests/{test.pk}/").text
    assert "model version 0 (starter)" in record
    page = client.post(f"{here}versions/1/roll-back/", follow=True).text
    assert "Rolled back to the starter" in page


def test_a_refused_choice_keeps_what_was_typed_and_saves_nothing(access, here):
    add_specimens(access.project, access.user, 4)
    client = signed_in(access.user)
    first = client.get(f"{here}train/").context["rows"][0][0].name
    page = client.post(f"{here}train/", {"examples": first, "name": "<b>June</b>"})
    assert "at least 3 separate specimens" in page.text
    assert "&lt;b&gt;June" in page.text
    assert [is_ticked for _, is_ticked, _ in page.context["rows"]] == [True, False, False, False]
    assert not DataSet.objects.exists()
    client.post(f"{here}train/", {"examples": first, "only_save": ""})
    assert (DataSet.objects.get().count, Run.objects.count()) == (1, 0)


def test_the_api_does_the_same(access, here, run_jobs):
    add_specimens(access.project, access.user, 5)
    api, at = api_as(access.user), f"/api/v1{here}"

    def post(address, **body):
        return api.post(at + address, body, format="json").json()

    names = [each["name"] for each in api.get(f"{at}examples/").json()]
    assert post("data-sets/", examples=["test-0"])["error"]["code"] == "unknown_example"
    assert post("runs/", data_set=999)["error"]["code"] == "invalid"
    run = post("runs/", data_set=post("data-sets/", examples=names[:4])["id"])
    assert post(f"runs/{run['id']}/cancel/")["job"]["state"] == "cancelled"
    assert post(f"runs/{run['id']}/resume/")["job"]["state"] == "queued"
    run_jobs()
    assert api.get(f"{at}runs/{run['id']}/").json()["version"] == 1
    comparison = post("comparisons/", versions=[1, 0])
    run_jobs()
    evaluations = api.get(f"{at}comparisons/{comparison['id']}/").json()["evaluations"]
    assert [each["overall"] for each in evaluations] == [
        {"n": 2, "mae_mm": 1},
        {"n": 2, "mae_mm": 0.125},
    ]
    assert post("versions/1/promote/")[0]["made_by"] == "Manager"
    assert post("rerun/") == {"uploads": 5}
    file = SimpleUploadedFile("theirs.rqmodel", model_file(slope=3))
    upload = api.post(f"/api/v1/projects/{access.project.pk}/uploads/", {"file": file}).json()
    post("imports/", upload=upload["id"])
    run_jobs()
    origins = [each["origin"] for each in api.get(f"{at}versions/").json()]
    assert origins == ["imported", "trained", "starter"]


def test_a_comparison_leaves_out_every_specimen_that_any_version_saw(access, here):
    add_specimens(access.project, access.user, 5)
    first = trained(access).version
    add_specimens(access.project, access.user, 5, "Slab")
    second = trained(access).version
    learnt = {*first.card.sources, *second.card.sources}
    unseen = {t.name for t in Test.objects.all() if t.analysis.input_hashes[0] not in learnt}
    (fresh,) = add_specimens(access.project, access.user, 1, "Fresh")
    # Another reading of a specimen that was learnt from is no fairer than the first.
    seen = Test.objects.exclude(name__in=[*unseen, fresh.name]).first()
    add_specimens(access.project, access.user, 1, f"{seen.name} again")
    signed_in(access.user).post(f"{here}compare/", {"versions": [1, 2]})
    members = Comparison.objects.get().data_set.members.values()
    assert {member["label"] for member in members} == unseen | {fresh.name}


def test_the_best_is_marked_only_where_a_lead_shows(project):
    (column,) = columns_of(project, [Metric("r", "r", decimals=2, better="higher")])

    def marks(*values):
        return [cell.is_best for cell in column.side_by_side([{"r": each} for each in values])]

    assert marks(0.9, 0.95, 0.951) == [False, True, True]
    assert marks(0.901, 0.902) == [False, False]


def test_errors_read_in_the_projects_units_and_sizes_in_order(project):
    project.units = "us"
    sizes = {"11 mm": {"n": 1, "e": 25.4}, "8 mm": {"n": 1, "e": 2.54}}
    evaluation = Evaluation(overall={"n": 2}, by_tag={"mix size": sizes})
    ((_, parts, lines),) = breakdowns(columns_of(project, [Metric("e", "Error", "mm")]), evaluation)
    assert parts == ["All", "8 mm", "11 mm"]
    assert lines[1].label == "Error, in"
    assert [cell.text for cell in lines[1].cells] == ["–", "0.1000", "1.0000"]


def test_a_big_rerun_waits_in_the_batch_queue_and_skips_what_needs_none(access, run_jobs):
    project = access.project
    tests = add_specimens(project, access.user, QUICK_COUNT + 2)
    version = trained(access).version
    retract_tests(access.project, tests[:1], access.user, "Wet surface")
    promote(access, version)
    add_specimens(project, access.user, 1, "Later")
    assert rerun(access, "toy") == rerun(access, "toy") == QUICK_COUNT + 1
    queues = [job.queue for job in run_jobs() if job.kind == "analyse"]
    assert queues == [Job.Queue.BATCH] * (QUICK_COUNT + 1)
    assert not awaiting_rerun(project, "toy").exists()
    record_validation(access, "toy", version.sha256, evidence())
    assert rerun(access, "toy") == QUICK_COUNT + 2
    run_jobs()
    assert set(depths()) == {2}
    assert not awaiting_rerun(project, "toy").exists()


def test_no_pages_queries_grow_with_its_rows(access, here):
    client = signed_in(access.user)

    def counts_after_more():
        add_specimens(access.project, access.user, 4, f"Lot {Run.objects.count()}")
        version = trained(access).version
        promote(access, version)
        record_validation(access, "toy", version.sha256, evidence())
        client.post(f"{here}compare/", {"versions": [0, version.number]})
        counts = []
        for page in (here, f"{here}train/", f"{here}versions/{version.number}/"):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(page).status_code == 200
            counts.append(len(queries))
        return counts

    assert counts_after_more() == counts_after_more()
