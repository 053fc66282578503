"""Handlers for tests. Each stores a mix as its result, so that a doubled write would show."""

import time
from pathlib import Path

from roadqa.jobs.handlers import register_handler
from roadqa.jobs.queue import enqueue
from roadqa.projects.models import Mix
from workers.refusals import CannotRead, NeedsAnswer


def store(context):
    with context.commit():
        name = f"job {context.job.pk} attempt {context.job.attempt}"
        Mix.objects.create(project=context.job.project, name=name)


def chain(context):
    with context.commit():
        enqueue("store", context.job.project, {}, label="Second")


def refuse(context):
    raise CannotRead("empty_file", "a.csv is empty.")


def ask(context):
    raise NeedsAnswer("unit_unknown", "Which unit?", "unit", ["mm", "in"])


def crash(context):
    with context.commit():
        Mix.objects.create(project=context.job.project, name="half done")
        raise KeyError("secret detail")


def wait(context):
    """Works until the file `until` exists, reporting progress unless it is `deaf`."""
    while not Path(context.job.payload["until"]).exists():
        time.sleep(0.05)
        if not context.job.payload.get("deaf"):
            context.progress(0.5)
    store(context)


for handler in (store, chain, refuse, ask, crash, wait):
    register_handler(handler.__name__, f"{__name__}:{handler.__name__}")
