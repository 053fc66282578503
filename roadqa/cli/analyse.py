"""`roadqa analyse`: one method on local files, with no server and no database."""

import atexit
import csv
import gc
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from roadqa.cli.local_files import readable
from roadqa.cli.options import set_option
from roadqa.cli.summary import refuse, summary_text
from workers.contract import InputFile, MethodSpec, Outcome, Row
from workers.formats.csv_output import inert
from workers.learning.model import Model
from workers.learning.training import load_model
from workers.methods import ALL_NAMES, spec_named
from workers.refusals import Refusal


@click.command(epilog=f"Methods: {', '.join(ALL_NAMES)}.")
@click.argument("method")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@set_option
@click.option("--model", metavar="PATH", help="A trained model, for methods that use one.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A folder for the pictures, rows.csv and result.json.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def analyse(
    method: str,
    paths: Sequence[str],
    settings: Mapping[str, str],
    model: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Analyse files on this computer, with no server."""
    # As it exits, Python would otherwise walk every library's objects again, several times.
    atexit.register(gc.freeze)
    try:
        spec = spec_named(method)
        files = [readable(path) for path in paths]
        outcome, seconds = _timed_run(spec, files, settings, _model_for(spec, settings, model))
        result = _result(spec, outcome, seconds)
        if out:
            _write_folder(out, outcome, result)
    except Refusal as refusal:
        refuse(refusal, as_json)
    click.echo(json.dumps(result, allow_nan=False) if as_json else summary_text(spec, outcome))


def _model_for(spec: MethodSpec, settings: Mapping[str, str], path: str | None) -> Model | None:
    if spec.learner and (path or spec.learner.needs_model(spec.parse_settings(settings))):
        return load_model(spec.learner, readable(path) if path else None)
    if path is not None:
        raise Refusal("takes_no_model", f"{spec.name} uses no trained model. Leave out --model.")
    return None


def _timed_run(
    spec: MethodSpec, files: Sequence[InputFile], settings: Mapping[str, str], model: Model | None
) -> tuple[Outcome, float]:
    spec.load()  # Imports are no part of the time.
    started = perf_counter()
    outcome = spec.run(files, settings, model=model)
    return outcome, perf_counter() - started


def _result(spec: MethodSpec, outcome: Outcome, seconds: float) -> dict[str, Any]:
    return {
        "method": spec.name,
        "values": outcome.values,
        "bases": {name: outcome.basis_of(name) for name in outcome.values},
        "rows": outcome.rows,
        "warnings": [asdict(warning) for warning in outcome.warnings],
        "notes": outcome.notes,
        "inferred": outcome.inferred,
        "seconds": seconds,
    }


def _write_folder(folder: Path, outcome: Outcome, result: Mapping[str, Any]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "result.json").write_text(json.dumps(result, indent=2), encoding="utf-8")
        _write_rows(folder / "rows.csv", outcome.rows)
        for name, make in outcome.artefacts.items():
            (folder / name).write_bytes(make())
    except OSError as error:
        raise Refusal(
            "cannot_write", f"{folder} cannot be written to: {error.strerror}. Give another --out."
        ) from error


def _write_rows(path: Path, rows: Sequence[Row]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    # Without the byte order mark, Excel misreads everything beyond ASCII.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(inert, names))
        writer.writerows([inert(row.get(name)) for name in names] for row in rows)
