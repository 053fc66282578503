"""`roadqa train`: one training run on a local data set, with no server and no database."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import click

from roadqa.cli.local_files import readable
from roadqa.cli.options import set_option
from roadqa.cli.summary import aligned, printable, refuse
from workers.learning.card import Card, Epoch, Table
from workers.learning.learner import LearnerSpec
from workers.learning.training import load_model, open_dataset, train_model
from workers.methods import spec_named
from workers.refusals import Refusal


@click.command()
@click.argument("method")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    help="The model file to write.",
)
@click.option("--start", metavar="PATH", help="A model whose weights training starts from.")
@set_option
def train(
    method: str, folder: Path, out: Path, start: str | None, settings: Mapping[str, str]
) -> None:
    """Train a model on a data set that the app exported.

    After an interruption, the same command goes on from the last finished epoch.
    """
    work_folder = out.with_name(f"{out.name}.training")
    try:
        learner = _learner_of(method)
        first = load_model(learner, readable(start)) if start else None
        dataset = open_dataset(learner, folder)
        card, packed = train_model(
            learner, dataset, settings, work_folder, first, on_epoch=_show_epoch
        )
        out.write_bytes(packed)
    except Refusal as refusal:
        refuse(refusal, as_json=False)
    except OSError as error:
        message = f"{error.filename} cannot be written: {error.strerror}. Give another --out."
        refuse(Refusal("cannot_write", message), as_json=False)
    shutil.rmtree(work_folder)
    _show_card(learner, card, out)


def _learner_of(method: str) -> LearnerSpec:
    learner = spec_named(method).learner
    if learner is None:
        raise Refusal("learns_nothing", f"{method} measures without a model, so it is not trained.")
    return learner


def _show_epoch(curve: list[Epoch]) -> None:
    last = curve[-1]
    held_out = "" if last.validation_loss is None else f", validation {last.validation_loss:.4f}"
    click.echo(
        f"Epoch {last.number} of {last.of}: loss {last.training_loss:.4f}{held_out}"
        f" ({last.seconds:.0f} s)"
    )


def _show_card(learner: LearnerSpec, card: Card, out: Path) -> None:
    figures = card.evaluation.overall
    simulated = "simulated " if card.data.simulated else ""
    click.echo(f"Wrote {out}. On {figures['n']:.0f} {simulated}examples left out of training:")
    for metric in learner.metrics:
        if metric.key in figures:
            value = f"{figures[metric.key]:.{metric.decimals}f}"
            click.echo(f"  {metric.label}: {value} {metric.unit}".rstrip())
    for table in card.all_tables:
        _show_table(table)


def _show_table(table: Table) -> None:
    note = [f"  {table.note}"] if table.note else []
    click.echo(printable(["", table.title, *aligned([table.columns, *table.rows]), *note]))
