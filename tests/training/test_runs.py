import io
import sys
import zipfile

import pytest

from roadqa.accounts.models import Organisation
from roadqa.jobs.models import MAX_ATTEMPTS, Event, Job
from roadqa.jobs.running import run_job
from roadqa.jobs.sweep import release_workers
from roadqa.projects.access import Access
from roadqa.results.editing import retract_tests
from roadqa.training.data_sets import zipped
from roadqa.training.models import ModelVersion, Run, organisation_folder
from roadqa.training.promoting import promote
from roadqa.training.runs import cancel_run, discard_run, resume_run, seconds_left, start_run
from roadqa.training.storing import prune_folders
from roadqa.workspace.samples.removal import remove_sample
from tests.fixtures.learning import add_specimens, frozen, trained
from tests.training import toy as science
from workers.learning.dataset import Dataset
from workers.learning.training import train_model
from workers.refusals import Refusal


@pytest.fixture
def tests(access, technician):
    return add_specimens(access.project, technician, 5)


def fresh(run):
    return Run.objects.get(pk=run.pk)


def kill_worker_after(epoch, run):
    science.after_epoch[epoch] = sys.exit
    with pytest.raises(SystemExit):
        run_job(run.job_id, "doomed")
    release_workers(["doomed"])


def test_a_run_makes_a_version_with_its_card(access, tests):
    run = trained(access)
    card = run.version.card
    assert (run.job.queue, run.job.state, run.version.number) == ("training", "succeeded", 1)
    assert [epoch["training_loss"] for epoch in run.curve] == [0.5, 0.25, 0.125]
    assert card.evaluation.overall == {"n": 1, "mae_mm": 0.125}
    assert card.data.groups == {"training": 3, "validation": 1, "test": 1}
    assert not card.data.simulated
    assert not run.folder.sizes()
    # At its start, after each epoch, and for the version.
    assert Event.objects.filter(topic="models", project_id=access.project.pk).count() == 5


def test_a_cancelled_run_resumes_from_its_checkpoint(access, tests, run_jobs):
    run = start_run(access, frozen(access), {"epochs": 5})
    science.after_epoch[2] = lambda: cancel_run(access, run)
    run_jobs()
    assert (fresh(run).job.state, len(fresh(run).curve)) == ("cancelled", 2)
    assert not ModelVersion.objects.exists()
    prune_folders()
    resume_run(access, run)
    run_jobs()
    assert science.epochs_run == [1, 2, 3, 4, 5]
    assert fresh(run).version.card.evaluation.overall["mae_mm"] == 2**-5


def test_a_run_that_gets_on_outlasts_any_number_of_killed_workers(access, tests, run_jobs):
    run = start_run(access, frozen(access), {"epochs": MAX_ATTEMPTS + 2})
    for epoch in range(1, MAX_ATTEMPTS + 2):
        kill_worker_after(epoch, run)
    run_jobs()
    assert fresh(run).job.state == "succeeded"
    assert science.epochs_run == [1, 2, 3, 4, 5]


def test_a_run_that_kills_its_worker_at_one_place_is_given_up(access, tests):
    run = start_run(access, frozen(access), {})
    for _ in range(MAX_ATTEMPTS + 1):
        kill_worker_after(1, run)
    assert fresh(run).job.problem["code"] == "worker_lost"


def test_a_run_starts_a_new_attempt_before_the_queues_deadline(access, tests, settings):
    settings.JOB_DEADLINES_S = {"training": 0}
    run = trained(access)
    assert (run.job.state, run.job.attempt, science.epochs_run) == ("succeeded", 3, [1, 2, 3])


def test_time_left_follows_the_pace_so_far(access, tests, run_jobs):
    run, seen = start_run(access, frozen(access), {"epochs": 5}), []
    science.after_epoch[2] = lambda: seen.append(seconds_left(fresh(run)))
    run_jobs()
    assert seen == [pytest.approx(30)]


def test_a_discarded_run_frees_its_checkpoint(access, tests, run_jobs):
    run = start_run(access, frozen(access), {})
    with pytest.raises(Refusal, match="cancelled or failed"):
        discard_run(access, run)
    science.after_epoch[1] = lambda: cancel_run(access, run)
    run_jobs()
    assert run.folder.sizes()
    discard_run(access, run)
    prune_folders()
    assert not run.folder.sizes()


def test_too_few_specimens_and_bad_settings_are_refused_at_once(access, technician):
    add_specimens(access.project, technician, 2)
    with pytest.raises(Refusal, match="at least 3 separate specimens"):
        start_run(access, frozen(access), {})
    with pytest.raises(Refusal, match="epochs"):
        start_run(access, frozen(access), {"epochs": 0})
    assert not Job.objects.filter(kind="train").exists()


def test_a_test_retracted_after_freezing_teaches_nothing(access, tests, run_jobs):
    data_set = frozen(access)
    waiting = start_run(access, data_set, {})
    retract_tests(access.project, tests[:1], access.user, "Wet surface")
    with pytest.raises(Refusal, match="retracted"):
        start_run(access, data_set, {})
    run_jobs()
    assert fresh(waiting).job.problem["code"] == "retracted_since"
    assert frozen(access).count == 4


def test_an_exported_data_set_trains_the_same_model_elsewhere(access, toy, tests, tmp_path):
    run = trained(access)
    with zipfile.ZipFile(io.BytesIO(b"".join(zipped(access, run.data_set)))) as archive:
        archive.extractall(tmp_path / "set")
        assert "Core" not in archive.read("manifest.json").decode() + str(archive.namelist())
    card, _ = train_model(toy.learner, Dataset.open(tmp_path / "set"), {}, tmp_path / "work")
    assert (card.evaluation, card.sources) == (
        run.version.card.evaluation,
        run.version.card.sources,
    )


def test_a_removed_sample_takes_its_models_along(toy, manager):

    organisation = Organisation.objects.create(name="Sample agency")
    sample = organisation.projects.create(name="Sample", is_sample=True)
    sample.roles.create(user=manager, role="manager")
    add_specimens(sample, manager, 4)
    access, folder = Access(manager, sample), organisation_folder(organisation.pk)
    version = trained(access).version
    promote(access, trained(access, start=version).version)
    assert version.card.data.simulated
    assert folder.sizes()
    remove_sample(sample)
    prune_folders()
    assert not ModelVersion.objects.exists()
    assert not folder.sizes()
