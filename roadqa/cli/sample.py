"""`roadqa sample`: a project to look at, and someone to sign in as."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from roadqa.cli.installation import data_option, exit_on_signals, load_settings, setup_django
from roadqa.cli.preloading import preload_children


@click.command()
@data_option
@click.option("--json", "as_json", is_flag=True, help="Print the project and its users as JSON.")
def sample(data: Path | None, as_json: bool) -> None:
    """Add the sample project and a new user for each role, and wait for its jobs."""
    load_settings(data)
    preload_children(workers=True)
    setup_django(data)
    from roadqa.jobs.models import Job
    from roadqa.jobs.waiting import wait_for_jobs
    from roadqa.workspace.samples.adding import sample_with_users

    exit_on_signals()
    project, users = sample_with_users()
    wait_for_jobs(project)
    if as_json:
        click.echo(json.dumps({"project": project.pk, "users": list(map(asdict, users))}))
    else:
        click.echo(f"The sample is project {project.pk}. These secrets are shown only once.")
        for user in users:
            click.echo(f"\n{user.role.capitalize()}\n  email     {user.email}")
            click.echo(f"  password  {user.password}\n  token     {user.token}")
    if stopped := project.jobs.filter(state__in=(Job.State.FAILED, Job.State.NEEDS_ANSWER)):
        faults = "\n".join(f"{job}: {(job.problem or {}).get('message')}" for job in stopped)
        raise click.ClickException(f"Part of the sample is missing.\n{faults}")
