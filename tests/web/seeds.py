"""The first row of lists that the access walk's world leaves empty, for the copier to multiply."""

from django.db.models import F

from roadqa.acceptance.models import Specification
from roadqa.accounts.tokens import issue_token
from roadqa.notices.models import Notice
from roadqa.projects.models import Project
from roadqa.results.models import Test
from roadqa.surveys.models import PlanRevision
from tests.access.world import SECRET
from tests.fixtures.people import api_as

# Copies are numbered below this, so the version in force stays the one that has rows.
LATEST = 10**6


def seed(world, send):
    project, owner = Project.objects.get(pk=world.ids["project_id"]), world.people["owner"]
    api, base = api_as(world.people["manager"]), f"/api/v1/projects/{project.pk}/"
    issue_token(owner, "Script")
    Notice.objects.create(user=owner, project=project, text="Notice", path="/")
    add_pairs(send, range(1, 4))
    for method, path, data in (
        (api.patch, f"tests/{world.ids['test_id']}/", {"operator": "Sample technician"}),
        (api.post, "models/toy/versions/1/promote/", {}),
    ):
        response = method(base + path, data, format="json")
        assert response.status_code < 300, response.content
    Project.objects.filter(pk=project.pk).update(needs_approval=True)
    project.tests.filter(name="P1").update(review_state=Test.ReviewState.SUBMITTED)
    Specification.objects.update(version=F("version") + LATEST)
    PlanRevision.objects.update(number=F("number") + LATEST)
    world.special_ids["specification-version"]["version"] += LATEST


def add_pairs(send, numbers):
    """Copied tests are in no rollup, so the regression needs real ones."""
    rows = "".join(f"P{n},{SECRET},0+{n}00,1.{n},5{n}\n" for n in numbers)
    send("pairs.csv", f"Point,Site,Chainage,MTD (mm),BPN20\n{rows}")
