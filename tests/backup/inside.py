"""What the tests do inside an installation's own process."""

import datetime as dt
import hashlib
import io
import itertools
import threading
import uuid
from pathlib import Path

from click.testing import CliRunner
from django.apps import apps
from django.conf import settings
from django.db import connection, transaction

from roadqa.accounts.models import Organisation
from roadqa.accounts.tokens import issue_token
from roadqa.cli import main
from roadqa.jobs.agreement import FILES
from roadqa.jobs.models import Agreement, Job
from roadqa.jobs.queue import enqueue
from roadqa.jobs.running import claim
from roadqa.operations.last_backup import LAST_BACKUP
from roadqa.projects.models import Mix, Project
from roadqa.results.artefacts import keep_artefact
from roadqa.results.history.acts import record_act
from roadqa.results.models import Analysis
from roadqa.storage.stores import the_store
from roadqa.uploads.store import remove_if_unused, store_upload
from roadqa.uploads.transfers import start_transfer
from tests.fixtures.measurements import record, sections
from tests.fixtures.people import make_user
from tests.fixtures.roads import straight_site

LENGTHS_A_TEST = 40
# Floats that no short decimal gives, and text that a text format would have to escape.
AWKWARD_VALUES = [0.1 + 0.2, 1 / 3, 5e-324, 1.2345678901234567]
AWKWARD_TEXT = "tab\t line\n back\\slash \\N \\u0000 'quote\" %s Straße 道"
CHECKPOINT = "organisations/1/runs/1/checkpoint"


def command(*arguments):
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return done.exit_code, done.output


def fill():
    """Gives a token."""
    agency = Organisation.objects.create(name="Road agency")
    project = Project.objects.create(
        organisation=agency, name="Ring road", description=AWKWARD_TEXT
    )
    user = make_user("manager", agency, is_owner=True)
    site = straight_site(project)
    values = AWKWARD_VALUES * (LENGTHS_A_TEST // len(AWKWARD_VALUES))
    record(project, sections(values, site=site.name, date=dt.date(2025, 3, 1)))
    plot = keep_artefact(project.pk, b"plot")
    Analysis.objects.update(artefacts={"plot.json": plot}, raw={"said": AWKWARD_TEXT})
    store_upload(project, "core 7.csv", b"first original", user)
    record_act(project, user, "note", AWKWARD_TEXT)
    Mix.objects.create(project=project, name="Its id is never given again").delete()
    the_store().save(CHECKPOINT, io.BytesIO(b"epoch 1"))
    (settings.DATA_DIR / "https").mkdir()
    (settings.DATA_DIR / "https/authority.pem").write_text("authority")
    return issue_token(user, "tests")


def start_work():
    """Gives the id of a job that is running, on its last attempt."""
    project = Project.objects.get()
    Agreement.objects.create(name=FILES, value="the bucket that it had then")
    start_transfer(project, project.uploads.last().uploaded_by, "half.csv", 10)
    job = enqueue("store", project, {}, label="Under way")
    Job.objects.filter(pk=job.pk).update(attempts_left=1)
    return claim(job.pk, "elsewhere/1/a").pk


def add_a_test():
    project = Project.objects.get()
    upload, _ = store_upload(project, "run.csv", uuid.uuid4().bytes * 100, None)
    plot = keep_artefact(project.pk, uuid.uuid4().bytes)
    with transaction.atomic():
        values = [upload.pk + number / 7 for number in range(LENGTHS_A_TEST)]
        submission = record(project, sections(values, site="A1"))
        Analysis.objects.filter(test__submission=submission).update(artefacts={"plot.json": plot})
        record_act(project, None, "note", f"Run {upload.pk}")


def pass_a_file_through():
    upload, _ = store_upload(Project.objects.get(), "passing.csv", uuid.uuid4().bytes, None)
    threading.Event().wait(0.02)
    remove_if_unused(upload)


def write_until(stop):
    """Two writers, each with a connection of its own. Gives what they raised."""
    errors = []

    def repeat(work):
        try:
            for _ in itertools.takewhile(lambda _: not Path(stop).exists(), itertools.count()):
                work()
                Path(f"{stop}.{work.__name__}").touch()
                threading.Event().wait(0.03)
        except Exception as error:
            errors.append(repr(error))
        connection.close()

    writers = [
        threading.Thread(target=repeat, args=[it]) for it in (add_a_test, pass_a_file_through)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    return errors


def contents():
    """Every row as the ORM reads it, and the hash of every file."""
    tables = {
        model._meta.label: {str(row.pop("pk")): _plain(row) for row in _rows(model)}
        for model in apps.get_models(include_auto_created=True)
    }
    store = the_store()
    files = {
        it.name: hashlib.sha256(store.open(it.name).read()).hexdigest() for it in store.lasting()
    }
    return tables | {"files": files}


def _rows(model):
    rows = model._base_manager.values("pk", *(it.attname for it in model._meta.concrete_fields))
    # A backup cannot hold the note of its own success.
    return rows.exclude(name=LAST_BACKUP) if model is Agreement else rows


def _plain(row):
    return {name: _plain_value(value) for name, value in row.items()}


def _plain_value(value):
    if isinstance(value, bytes | memoryview):
        return bytes(value).hex()
    return str(value) if isinstance(value, dt.date | uuid.UUID) else value
