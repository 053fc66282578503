"""One of everything that an address can name, each carrying a word that must not leak."""

import json
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.utils import timezone

from roadqa.accounts.invitations import invite_member
from roadqa.accounts.models import User
from roadqa.accounts.passwords import reset_link
from roadqa.accounts.setup import _secret
from roadqa.accounts.tokens import issue_token
from roadqa.jobs.models import Worker
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.projects.roles import invite
from roadqa.results.models import OwnQuantity
from roadqa.specimens.models import ColumnMapping
from roadqa.specimens.photos.sets import add_drop
from roadqa.specimens.photos.thumbnails import keep_thumbnail
from roadqa.training.comparing import start_comparison
from roadqa.training.registry import TRAINABLES
from roadqa.training.validations import record_validation
from roadqa.uploads.store import store_upload
from roadqa.uploads.transfers import start_transfer
from tests.access.features import features
from tests.fixtures.learning import add_specimens, evidence, trained
from tests.fixtures.people import api_as, make_user
from tests.fixtures.results import sine_profile
from tests.fixtures.roads import START, north_of_start, straight_site
from workers.formats.photos import jpeg_of

SECRET = "Confidential"


@dataclass
class World:
    people: dict[str, User | None]
    # The stranger manages this, and will try our ids under it.
    other_project: Project
    ids: dict
    special_ids: dict

    def arguments(self, name, wanted):
        known = self.ids | self.special_ids.get(name, {})
        return {argument: known[argument] for argument in wanted}

    def query(self, name):
        return f"?id={self.ids['test_id']}" if name in ("tests-edit", "tests-retract") else ""


def build_world(project, people, send):
    agency = project.organisation
    # Someone for the others to act on, since anyone may remove themselves.
    subject = make_user("subject", agency)
    project.roles.create(user=subject, role="viewer")
    Worker.objects.create(
        name="tests", queue="quick", lease_until=timezone.now() + timedelta(days=1)
    )
    Project.objects.filter(pk=project.pk).update(name=SECRET, is_sample=True)
    people = people | {"colleague": make_user("colleague", agency), "signed out": None}
    other = people["stranger"].memberships.get().organisation.projects.create(name="Their own")
    ids = {"project_id": project.pk, "organisation_id": agency.pk, "user_id": subject.pk}
    special_ids = {}
    core = (_roads, _results, _models, _photos, _settings, _invitations)
    for add in (*core, *(feature.add for feature in features())):
        common, special = add(project, people, send)
        ids, special_ids = ids | common, special_ids | special
    # Results that were recorded with no file have no job, which real ones always do.
    project.submissions.filter(job=None).update(job=ids["job_id"])
    return World(people, other, ids, special_ids)


def for_routes(names, **ids):
    return dict.fromkeys(names.split(), ids)


def _roads(project, people, send):
    site = straight_site(project, SECRET)
    carriageway = site.carriageways.get()
    line = {"type": "LineString", "coordinates": [START, north_of_start(500)]}
    road = send(f"{SECRET}.geojson", json.dumps(line), accept_proposals=False)
    ids = {"site_id": site.pk, "carriageway_id": carriageway.pk, "z": 0, "x": 0, "y": 0}
    imports = "road-import api-road-import api-road-preview api-road-systems"
    return ids | {"lane_id": carriageway.lanes.first().pk}, for_routes(
        imports, submission_id=road.pk
    )


def _results(project, people, send):
    details = {"station": "0+100", "direction": "increasing", "mix": SECRET}
    run = send(f"{SECRET}.csv", sine_profile(2), details=details)
    sheet = send(f"{SECRET} sheet.csv", f"Point,Chainage,MTD (mm)\n{SECRET},0+050,1.1\n")
    test = run.tests.get()
    readings = f"/api/v1/projects/{project.pk}/readings/"
    entry = {"reading": {"mtd_mm": 1.2}, "details": {"name": SECRET}}
    typed = api_as(people["technician"]).post(readings, entry, format="json").json()["id"]
    ids = {
        "submission_id": run.pk,
        "job_id": run.job_id,
        "upload_id": run.files.get().upload_id,
        "transfer_id": start_transfer(project, people["technician"], SECRET, 10).pk,
        "test_id": test.pk,
        "analysis_id": test.analysis_id,
        "name": "profile.json",
        "mix_id": test.mix_id,
        "point_id": project.test_points.get().pk,
    }
    return ids, {
        **for_routes("reading-correct api-reading", test_id=typed),
        **for_routes("submission-columns", submission_id=sheet.pk),
        **for_routes("sample-file", name="readings.csv"),
    }


def _models(project, people, send):
    access = Access(people["manager"], Project.objects.get(pk=project.pk))
    add_specimens(project, people["technician"], 4, name=SECRET)
    run = trained(access, name=SECRET)
    comparison = start_comparison(access, TRAINABLES["toy"], [0, 1])
    validation = record_validation(access, "toy", run.version.sha256, evidence())
    ids = {"method": "toy", "number": 1, "run_id": run.pk, "data_set_id": run.data_set_id}
    return ids | {"comparison_id": comparison.pk, "validation_id": validation.pk}, {}


def _photos(project, people, send):
    upload, _ = store_upload(project, f"{SECRET}.jpg", jpeg_of(np.zeros((8, 8), np.uint8)), None)
    keep_thumbnail(upload)
    drop = add_drop(project, people["technician"], [(upload, upload.name)])
    return {"drop_id": drop.pk, "paper": "a4"}, for_routes("api-thumbnail", upload_id=upload.pk)


def _settings(project, people, send):
    agency = project.organisation
    issue_token(people["technician"], SECRET)
    quantity = OwnQuantity.objects.create(organisation=agency, key="iri", label=SECRET)
    mapping = ColumnMapping.objects.create(
        organisation=agency, signature="0", mapping={SECRET: "mtd_mm"}
    )
    token_id = people["technician"].api_tokens.get(name=SECRET).pk
    return {"token_id": token_id, "quantity_id": quantity.pk, "mapping_id": mapping.pk}, {}


def _invitations(project, people, send):
    to_agency = invite_member(project.organisation, people["owner"], "member@example.org")
    to_project = invite(project, people["manager"], "guest@example.org", "viewer")
    *_, uidb36, key, _ = reset_link(people["colleague"]).split("/")
    ids = {"invitation_id": to_agency.invitation.pk, "uidb36": uidb36, "key": key}
    return ids, {
        **for_routes("setup", secret=_secret()),
        **for_routes("organisation-join", secret=to_agency.link.split("/")[-2]),
        **for_routes("project-join", secret=to_project.link.split("/")[-2]),
        **for_routes(
            "project-invitation-revoke api-project-invitation",
            invitation_id=to_project.invitation.pk,
        ),
    }
