"""The job that trains a consortium's model on the labels that are in the pool at the time."""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from roadqa.interlab.exports import image_folders
from roadqa.interlab.models import Consortium, Record, SharedModel
from roadqa.interlab.shared_models import require_enough
from roadqa.interlab.showing import preview_of
from roadqa.interlab.withdrawing import withdraw_changed
from roadqa.jobs.context import JobContext
from roadqa.storage.files import Stored
from roadqa.training.data_sets import linked
from roadqa.uploads.hashes import save_with_hash
from workers.coating.learning import spec
from workers.coating.pooling import packing
from workers.coating.pooling.training import train_across_laboratories
from workers.learning.dataset import Example, Manifest
from workers.refusals import Refusal

ROLES = {
    spec.PHOTO_ROLE: packing.PHOTO,
    spec.MASK_ROLE: packing.MASK,
    spec.LABELS_ROLE: packing.LABELS,
}
# A refusal's own words might say which trays were left out together.
FAILED = (
    "These labels could not train a model. Every laboratory's trays should be sharp and have both "
    "bare stone and film labelled, and none may be withdrawn during training."
)


def train(context: JobContext) -> None:
    if not (model := SharedModel.objects.filter(pk=context.job.payload["id"]).first()):
        return
    try:
        _train(model, context)
    except Refusal:
        model.problem = FAILED
    with context.commit():
        model.save(update_fields=["card_json", "learnt_from", "problem"])


def _train(model: SharedModel, context: JobContext) -> None:
    (manifest, files), settings = pooled_dataset(model.consortium), context.job.payload["settings"]
    with linked(manifest, files) as dataset, TemporaryDirectory() as folder:
        card, packed = train_across_laboratories(dataset, settings, Path(folder), context.progress)
    model.learnt_from = [example.name for example in manifest.examples]
    still_pooled = {example.name for example in pooled_dataset(model.consortium)[0].examples}
    if not still_pooled.issuperset(model.learnt_from):
        raise Refusal("withdrawn_meanwhile", FAILED)
    save_with_hash(model.file, packed)
    model.card_json = card.model_dump(mode="json")


def pooled_dataset(consortium: Consortium) -> tuple[Manifest, dict[str, Stored]]:
    """With the stored file for each path in the manifest."""
    withdraw_changed(consortium)
    pooled = Record.objects.pooled(consortium).filter(has_labels=True)
    records = preview_of(consortium, pooled)
    require_enough(records)
    folders = image_folders(consortium, records)
    examples = [
        Example(
            name=uid,
            group=f"{member} {laboratory.rpartition(' (through ')[0]}",
            files={role: f"{uid}/{name}" for role, name in ROLES.items()},
            facts={"layout": "loose"},
        )
        for uid, member, laboratory in records.select(
            "record", "member", pl.col("laboratory").cast(pl.String)
        ).iter_rows()
    ]
    name, is_sample = consortium.name, consortium.is_sample
    manifest = Manifest(method="coating", name=name, simulated=is_sample, examples=examples)
    pairs = product((example.name for example in examples), ROLES.values())
    return manifest, {f"{uid}/{name}": folders[uid] / name for uid, name in pairs}
