"""The first row of lists that the access walk's world leaves empty, for the copier to multiply."""

import uuid

from django.db.models import F

from roadqa.acceptance.models import Specification
from roadqa.accounts.tokens import issue_token
from roadqa.coating import recording
from roadqa.drives.labelling import label_spans
from roadqa.notices.models import Notice
from roadqa.projects.models import Project
from roadqa.results.findings import Analysed, Value
from roadqa.results.models import Test
from roadqa.results.recording import record_submission
from roadqa.results.registry import METHODS
from roadqa.surveys.models import PlanRevision
from roadqa.training.versions import starter_version
from tests.access.world import SECRET
from tests.fixtures.measurements import finding, spot
from tests.fixtures.people import api_as
from tests.interlab.pooling import TRAY
from workers.contract import Outcome

# Copies are numbered below this, so the version in force stays the one that has rows.
LATEST = 10**6
DAY = "2026-05-04"


def seed(world, send):
    project, owner = Project.objects.get(pk=world.ids["project_id"]), world.people["owner"]
    api, base = api_as(world.people["manager"]), f"/api/v1/projects/{project.pk}/"
    issue_token(owner, "Script")
    Notice.objects.create(user=owner, project=project, text="Notice", path="/")
    add_pairs(send, range(1, 4))
    project.streams.create(
        **{name: getattr(project.streams.get(), name) for name in ("sent_by", "opening_json")},
        sender_key="closed",
        name="Closed",
        state="closed",
        submission_id=world.ids["submission_id"],
    )
    add_uncopied(world, [1])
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
    rows = "".join(f"P{n},{DAY},{SECRET},0+{n}00,1.{n},5{n}\n" for n in numbers)
    send("pairs.csv", f"Point,Date,Site,Chainage,MTD (mm),BPN20\n{rows}")


def add_uncopied(world, numbers):
    """Rows of the lists that copies do not join, since these match or group what they show."""
    project, user = Project.objects.get(pk=world.ids["project_id"]), world.people["technician"]
    leg = project.tests.get(pk=world.special_ids["drive-comparison"]["test_id"])
    surface = project.organisation.surface_classes.get(pk=world.ids["class_id"])
    for number in numbers:
        photo = spot(number / 10, "mpd_mm", point=f"P{number}", date=DAY)
        _record(project, "photo", photo, {}, starter_version("photo").sha256)
        _record(project, "drive", _repeat_of(leg), leg.analysis.settings)
        label_spans(leg.submission, user, [(number / 2, number / 2 + 0.25)], surface)
        _add_tray(project.trays.get(pk=world.ids["tray_id"]), user, number)


def _record(project, method, found, settings, model_hash=""):
    submission = project.submissions.create(fingerprint=uuid.uuid4().hex, job=project.jobs.last())
    analysed = Analysed(METHODS[method].spec, Outcome({}), settings, model_hash=model_hash)
    record_submission(submission, analysed, [found])


def _repeat_of(leg):
    rows = leg.measurements.current().values_list("quantity", "value", "from_m", "to_m")
    values = [Value(key, value, None, *ends_m) for key, value, *ends_m in rows]
    place = {"site": leg.site.name, "direction": leg.direction, "instrument": leg.instrument}
    repeat = finding("sections", values, **place)
    repeat.values, repeat.raw = leg.analysis.values, leg.analysis.raw
    return repeat


def _add_tray(photographed, user, number):
    """A result of its own, with a blind estimate and a reading that is not made again."""
    project = photographed.project
    tray = recording.record_tray(project, user, TRAY | {"aggregate": f"Rock {number}"}, 0)
    recording.add_estimate(tray, user, "Operator A", 50 + number)
    project.trays.filter(pk=tray.pk).update(automatic=photographed.automatic)
    project.tests.filter(pk=tray.pk).update(review_state=Test.ReviewState.APPROVED)
