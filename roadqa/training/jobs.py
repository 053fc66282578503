"""The three jobs that open models. Only workers import this."""

import io
import time
from collections.abc import Callable, Sequence
from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from roadqa.jobs.context import Interrupted, JobContext, this_attempt
from roadqa.jobs.models import MAX_ATTEMPTS, Job
from roadqa.jobs.queue import requeue
from roadqa.storage.mirror import mirrored
from roadqa.training.announcing import announce_models
from roadqa.training.choosing import refuse_retracted
from roadqa.training.data_sets import laid_out
from roadqa.training.models import Comparison, ModelVersion, Run
from roadqa.training.registry import TRAINABLES
from roadqa.training.storing import add_version, keep_model_file
from roadqa.training.versions import load_version, version_numbered, version_with_hash
from roadqa.uploads.models import Upload
from roadqa.uploads.store import remove_if_unused
from workers.contract import InputFile, Progress, stage
from workers.learning.card import Epoch, Evaluation
from workers.learning.dataset import Dataset, Example
from workers.learning.training import evaluate, load_model, train_model
from workers.refusals import CannotRead, Refusal

# Past this share of the queue's deadline, a run goes to the back of the queue and resumes.
DEADLINE_SHARE = 0.5
PUSH_EVERY_S = 60


def train(context: JobContext) -> None:
    run = Run.objects.select_related("data_set", "start").get(job=context.job)
    learner = TRAINABLES[run.method].learner
    refuse_retracted(run.data_set)
    start = load_version(learner, run.start) if run.start else None
    with laid_out(run.data_set) as dataset, mirrored(run.folder) as (folder, push):
        progress = _pushing(context.progress, push)
        on_epoch = partial(_after_epoch, context.job, run, push)
        card, packed = train_model(
            learner, dataset, run.settings, folder, start, progress, on_epoch
        )
    sha256 = keep_model_file(run.organisation_id, io.BytesIO(packed))
    project_ids = {*run.data_set.project_ids, *(run.start.project_ids if run.start else ())}
    with context.commit():
        origin = ModelVersion.Origin.TRAINED
        run.version = add_version(context.job, card, sha256, origin, project_ids)
        run.save(update_fields=["version"])
    run.folder.discard_folder()


def _pushing(progress: Progress, push: Callable[[], None]) -> Progress:
    """A search has no epochs to tell of, and its finished trials should outlast the machine too."""
    pushed_at = time.monotonic()

    def report(share: float) -> None:
        nonlocal pushed_at
        progress(share)
        if time.monotonic() - pushed_at > PUSH_EVERY_S:
            push()
            pushed_at = time.monotonic()

    return report


def _after_epoch(job: Job, run: Run, push: Callable[[], None], curve: list[Epoch]) -> None:
    # A trainer that resumes begins by telling the curve that it found.
    if len(curve) == len(run.curve):
        return
    push()
    run.curve = [epoch.model_dump() for epoch in curve]
    with transaction.atomic():
        # A run that gets on is not what stops the server, so it may be interrupted again and again.
        if not this_attempt(job).update(attempts_left=MAX_ATTEMPTS):
            raise Interrupted
        Run.objects.filter(pk=run.pk).update(curve=run.curve)
        announce_models(run.organisation_id, run.method)
    spent_s = (timezone.now() - (job.started_at or timezone.now())).total_seconds()
    has_more = curve[-1].number < curve[-1].of
    if has_more and spent_s > DEADLINE_SHARE * settings.JOB_DEADLINES_S[job.queue]:
        requeue(job, this_attempt(job), worker="")
        raise Interrupted


def compare(context: JobContext) -> None:
    comparison = Comparison.objects.select_related("data_set").get(job=context.job)
    with laid_out(comparison.data_set) as dataset:
        examples = dataset.manifest.examples
        evaluations = _evaluate_each(comparison, dataset, examples, context.progress)
        scored = [{score.name for score in each.scores} for each in evaluations]
        common = set.intersection(*scored)
        if any(names != common for names in scored):
            # A version that passed over a hard example must not look the better for it.
            examples = [example for example in examples if example.name in common]
            evaluations = _evaluate_each(comparison, dataset, examples, context.progress)
    with context.commit():
        comparison.evaluations = [each.model_dump(mode="json") for each in evaluations]
        comparison.save(update_fields=["evaluations"])
        announce_models(comparison.organisation_id, comparison.method)


def _evaluate_each(
    comparison: Comparison, dataset: Dataset, examples: Sequence[Example], progress: Progress
) -> list[Evaluation]:
    learner, count = TRAINABLES[comparison.method].learner, len(comparison.numbers)
    evaluations = []
    for index, number in enumerate(comparison.numbers):
        version = version_numbered(comparison.organisation, comparison.method, number)
        model = load_version(learner, version)
        assert model is not None
        share = stage(progress, index / count, (index + 1) / count)
        evaluations.append(evaluate(learner, model, dataset, examples, share))
    return evaluations


def take_in(context: JobContext) -> None:
    job, method = context.job, context.job.payload["method"]
    upload = job.project.uploads.filter(pk=job.payload["upload"]).first()
    if upload is None or not upload.local_path.exists():
        raise CannotRead("file_missing", f"{job.label} is no longer on the server. Send it again.")
    try:
        model = load_model(TRAINABLES[method].learner, InputFile(upload.local_path, job.label))
        if known := version_with_hash(job.project.organisation, method, model.sha256):
            raise Refusal("already_here", f"{job.label} is already here, as {str(known).lower()}.")
    except Refusal:
        _forget(upload)
        raise
    with upload.local_path.open("rb") as stream:
        keep_model_file(job.project.organisation_id, stream)
    with context.commit():
        add_version(job, model.card, model.sha256, ModelVersion.Origin.IMPORTED, [job.project_id])
        _forget(upload)


def _forget(upload: Upload) -> None:
    """Among the originals, any viewer could download a model that only managers may export."""
    remove_if_unused(upload)
