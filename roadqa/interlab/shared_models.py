"""A consortium's own coating model: asking for one, and taking it into a laboratory."""

import io
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Max

from roadqa.interlab.access import Seat
from roadqa.interlab.contributing import working_project
from roadqa.interlab.exploring import Search
from roadqa.interlab.models import Provenance, SharedModel
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from roadqa.training.exchanging import start_import
from roadqa.training.registry import TRAINABLES
from roadqa.uploads.store import store_stream
from workers.coating.learning.spec import LEARNER
from workers.contract import InputFile, parse_settings
from workers.learning.model import MODEL_SUFFIX, pack_model, read_model
from workers.refusals import Refusal

TRAIN_JOB = "pool_training"
# A laboratory may show as two, so three as shown are at least two. Counting the real ones would
# tell, by a refusal, that a name and a code are the same.
FEWEST_SHOWN = 3


def labelled(seat: Seat) -> pl.DataFrame:
    return Search(seat, {}).pool.records.filter("has_labels")


def require_enough(records: pl.DataFrame) -> None:
    if (shown := records["laboratory"].n_unique()) < FEWEST_SHOWN:
        raise Refusal(
            "too_few_laboratories",
            f"Training needs labelled images from {FEWEST_SHOWN} laboratories, to test on each "
            f"in turn, and has them from {shown}. Ask members to share trays with their images.",
        )


def start_training(seat: Seat, settings: dict[str, Any]) -> SharedModel:
    seat.require("coordinator")
    parse_settings(LEARNER.settings, settings, "Training")
    require_enough(labelled(seat))
    project, models = working_project(seat), seat.consortium.shared_models
    with transaction.atomic():
        seat.consortium.revise()
        if models.filter(job__state__in=Job.ACTIVE_STATES).exists():
            raise Refusal("already_training", "A model is being trained. Wait for it to finish.")
        model = models.create(number=models.aggregate(last=Max("number", default=0))["last"] + 1)
        payload, label = {"id": model.pk, "settings": settings}, "Training a shared model"
        model.job = enqueue(
            TRAIN_JOB, project, payload, label=label, queue=Job.Queue.TRAINING, user=seat.user
        )
        model.save(update_fields=["job"])
    return model


def described(model: SharedModel) -> dict[str, Any]:
    is_training = bool(model.job and model.job.is_active)
    card = model.card_json or {}
    stopped = "" if card or is_training else "Training stopped before it finished. Start it again."
    return {
        "number": model.number,
        "state": "trained" if card else "training" if is_training else "failed",
        "progress": model.job.progress if model.job else 0,
        "problem": model.problem or stopped,
        "architecture": card.get("architecture", ""),
        "figures": card["evaluation"]["overall"] if card else {},
        "limits": card.get("limits", []),
    }


def take_model(seat: Seat, model: SharedModel) -> Job:
    """It is imported like any other, so it is indicative until the laboratory validates it.

    The copy's card names the laboratory's own photos in it, so that they never validate it.
    """
    if not model.card_json:
        raise Refusal("not_trained", "This model has not finished training.")
    project, name = working_project(seat), f"consortium-model-{model.number}{MODEL_SUFFIX}"
    packed = read_model(InputFile(model.file.local_path(), name), LEARNER.method)
    learnt = set(model.learnt_from)
    own = Provenance.objects.filter(record__contribution__member=seat.member)
    pairs = own.values_list("record__uid", "sources")
    sources = sorted({each for uid, hashes in pairs if uid in learnt for each in hashes})
    content = pack_model(packed.card.model_copy(update={"sources": sources}), packed.files)
    upload, _ = store_stream(project, name, io.BytesIO(content), seat.user)
    return start_import(Access(seat.user, project), TRAINABLES[LEARNER.method], upload)
