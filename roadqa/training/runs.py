"""Starting, stopping and resuming a training run."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from roadqa.jobs.models import Job
from roadqa.jobs.queue import cancel, enqueue, retry
from roadqa.projects.access import Access
from roadqa.training.announcing import announce_models
from roadqa.training.choosing import refuse_retracted
from roadqa.training.models import DataSet, ModelVersion, Run
from roadqa.training.registry import TRAINABLES
from roadqa.training.rights import require_model_manager
from workers.contract import parse_settings
from workers.learning.training import TRAINING_SHARE
from workers.refusals import Refusal


def runs_of(access: Access, method: str) -> QuerySet[Run]:
    own = Run.objects.filter(organisation=access.project.organisation_id, method=method)
    heavy = ("data_set__manifest_json", "data_set__members", "data_set__paths")
    return own.select_related("job__created_by", "data_set", "version", "start").defer(*heavy)


@transaction.atomic
def start_run(
    access: Access,
    data_set: DataSet,
    settings: Mapping[str, Any],
    start: ModelVersion | None = None,
) -> Run:
    """`start` is one of the organisation's own versions. Without it, the settings decide."""
    require_model_manager(access)
    trainable = TRAINABLES[data_set.method]
    parsed = parse_settings(trainable.learner.settings, settings, "Training")
    refuse_retracted(data_set)
    # Too few specimens are refused now, and not once the queue has come round to them.
    trainable.learner.splitter(data_set.manifest.examples, parsed, start.card if start else None)
    label = f"Training a model: {trainable.label}"
    job = enqueue(
        "train", access.project, {}, label=label, queue=Job.Queue.TRAINING, user=access.user
    )
    announce_models(data_set.organisation_id, data_set.method)
    return Run.objects.create(
        organisation_id=data_set.organisation_id,
        method=data_set.method,
        data_set=data_set,
        settings=dict(settings),
        start=start,
        job=job,
    )


def cancel_run(access: Access, run: Run) -> None:
    require_model_manager(access)
    if not cancel(run.job) and run.job.state != Job.State.CANCELLED:
        raise Refusal("job_ended", "This run has already ended.")
    announce_models(run.organisation_id, run.method)


def resume_run(access: Access, run: Run) -> None:
    """It goes on from its last finished epoch."""
    require_model_manager(access)
    if not retry(run.job) and not run.job.is_active:
        raise Refusal("job_succeeded", "This run has finished, so there is nothing to resume.")
    announce_models(run.organisation_id, run.method)


def discard_run(access: Access, run: Run) -> None:
    """A chore then frees the room that its checkpoint takes."""
    require_model_manager(access)
    stopped = Run.objects.filter(pk=run.pk, job__state__in=Job.RETRIABLE_STATES)
    if not stopped.delete()[0]:
        raise Refusal("not_stopped", "Only a run that was cancelled or failed can be discarded.")
    announce_models(run.organisation_id, run.method)


def seconds_left(run: Run) -> float | None:
    """At the pace so far. A time limit ends a run before its epochs do, and shows in its share."""
    if run.job.state != Job.State.RUNNING or not run.curve:
        return None
    last = run.curve[-1]
    share = min(1.0, max(last["number"] / last["of"], run.job.progress / TRAINING_SHARE))
    return last["seconds"] * (1 - share) / share
