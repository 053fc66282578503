"""Each job must finish exactly once while workers, web machines and the servers are killed.

    python -m benchmarks.fleet [--jobs 1000] [--rounds 3] [--seed 1] [--keep DIR]

It starts its own PostgreSQL, Redis and SeaweedFS on loopback. See docs/benchmarks.md.
"""

import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.fleet.installation import Installation
from benchmarks.fleet.trial import VICTIMS, Trial

TOTALS = """
SELECT count(*), count(*) FILTER (WHERE attempt > 1), count(*) FILTER (WHERE outages > 0),
    (SELECT count(*) FROM results_measurement),
    (SELECT count(*) - 1 FROM pg_stat_activity WHERE usename = current_user)
FROM jobs_job
"""


@click.command()
@click.option("--jobs", type=click.IntRange(min=30), default=1000, help="Files and reports.")
@click.option("--rounds", type=click.IntRange(min=1), default=3, help="Kills of each kind.")
@click.option("--seed", default=1)
@click.option("--keep", type=click.Path(path_type=Path), help="A new folder, to keep the logs.")
def main(jobs: int, rounds: int, seed: int, keep: Path | None) -> None:
    if jobs < 2 * rounds * len(VICTIMS):
        raise click.UsageError("Give more jobs or fewer rounds, so that each kill hits some.")
    started = time.monotonic()

    def say(line: str) -> None:
        click.echo(f"{time.monotonic() - started:4.0f} s {line}")

    with ExitStack() as stack:
        folder = keep.resolve() if keep else Path(stack.enter_context(TemporaryDirectory()))
        folder.mkdir(exist_ok=not keep)
        trial = Trial(Installation(folder, stack), seed, say)
        trial.run(jobs, rounds)
        faults = trial.faults()
        _describe(trial)
    click.echo("\n".join([*faults, f"Faults: {len(faults)} (target: 0)"]))
    say("in all")
    sys.exit(bool(faults))


def _describe(trial: Trial) -> None:
    kinds = Counter(case.method for case in trial.cases.values())
    [(jobs, again, paused, measurements, connections)] = trial.servers.rows(TOTALS)
    click.echo(f"Sent: {dict(kinds, report=len(trial.reports))}")
    click.echo(f"Killed: {dict(trial.kills)}")
    click.echo(f"Answers: {dict(trial.api.answers)}")
    click.echo(f"{jobs} job rows, of which {again} were started again, {paused} after an outage")
    click.echo(f"{measurements} measurements; {connections} database connections at the end")
    for machine in trial.servers.machines:
        used_mb = sum(each.memory_full_info().pss for each in machine.family()) / 1e6
        click.echo(f"{machine.log.stem}: {used_mb:.0f} MB (proportional set size)")


if __name__ == "__main__":
    main()
