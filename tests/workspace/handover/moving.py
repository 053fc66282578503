"""Takes a project to another organisation through the API, and compares the two."""

import json

from django.db import transaction

from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.models import Lot
from roadqa.accounts.models import Organisation
from roadqa.projects.creation import create_project
from roadqa.uploads.store import store_upload
from roadqa.workspace.handover.contents import project_tables
from tests.fixtures.measurements import Reader
from tests.fixtures.people import api_as, make_user

IDS = ("id", "test", "mix", "site", "lane")


def exported(project, manager, run_jobs):
    address = f"/api/v1/projects/{project.pk}/handover/"
    assert api_as(manager).post(address).status_code == 202
    assert [job.problem for job in run_jobs()] == [None]
    return api_as(manager).get(address).getvalue()


def imported(content, user, run_jobs, project=None):
    """Gives the project, and the job's problem."""
    project = project or create_project(
        user.memberships.first().organisation, user, name="Received"
    )
    upload, _ = store_upload(project, "archive.zip", content, user)
    address = f"/api/v1/projects/{project.pk}/handover/import/"
    answer = api_as(user).post(address, {"upload": upload.pk}, format="json")
    problem = run_jobs()[0].problem if answer.status_code == 202 else answer.json()["error"]
    project.refresh_from_db()
    return project, problem


def measurements_of(project, user):
    features = Reader(project, user).get("measurements.geojson").getvalue()
    return [
        (each["geometry"], _without_ids(each["properties"]))
        for each in json.loads(features)["features"]
    ]


def _without_ids(row):
    ids = (*IDS, "value") if row["class_name"] else IDS
    return {name: value for name, value in row.items() if name not in ids}


def row_counts(project):
    return {
        table._meta.label: table._base_manager.filter(**{lookup: project}).count()
        for table, lookup in project_tables().items()
    }


def verdicts_of(project):
    lots = Lot.objects.filter(project=project).order_by("pk")
    return [(each.sentence, each.fingerprint) for each in judge(list(lots))]


@transaction.atomic
def assert_moves_whole(project, manager, run_jobs):
    """Leaves the database as it was."""
    receiver = make_user("receiver", Organisation.objects.create(name="Next owner"))
    copy, problem = imported(exported(project, manager, run_jobs), receiver, run_jobs)
    assert problem is None
    assert copy.is_sample == project.is_sample
    assert row_counts(copy) == row_counts(project)
    assert measurements_of(copy, receiver) == measurements_of(project, manager)
    assert verdicts_of(copy) == verdicts_of(project)
    transaction.set_rollback(True)
