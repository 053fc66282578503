import pytest

from roadqa.results.models import Submission
from roadqa.results.submitting import resubmit, submit
from roadqa.uploads.store import store_upload
from tests.fixtures.people import api_as, signed_in


class Driver:
    def __init__(self, project, technician, run_jobs):
        self.project, self.user, self.run_jobs = project, technician, run_jobs
        self.api, self.browser = api_as(technician), signed_in(technician)
        self.pages = f"/projects/{project.pk}/drives/"
        self.address = f"/api/v1{self.pages}"

    def upload(self, name, content):
        return store_upload(self.project, name, content, self.user)[0]

    def send(self, files, details=None, **settings):
        named = [(self.upload(name, content), name) for name, content in files.items()]
        return self.ended(
            submit(self.project, self.user, named, settings=settings, details=details)[0]
        )

    def rerun(self, drive, **settings):
        resubmit(drive, self.user, settings=settings)
        return self.ended(drive)

    def ended(self, drive):
        self.run_jobs()
        return Submission.objects.get(pk=drive.pk)

    def read(self, drive):
        return self.api.get(f"{self.address}{drive.pk}/").json()

    def post(self, rest, **body):
        return self.api.post(f"{self.address}{rest}", body, format="json")

    def add_class(self, name, **fields):
        return self.post("classes/", name=name, **fields).json()["id"]

    def label(self, drive, surface, **where):
        return self.post(f"{drive.pk}/labels/", surface=surface, **where)

    def spans(self, drive):
        return list(drive.surface_labels.values_list("start_s", "end_s", "surface__name"))

    def measured(self, drive, quantity):
        rows = self.project.measurements.current().filter(test__submission=drive, quantity=quantity)
        return list(rows.order_by("pk"))


@pytest.fixture
def driver(project, technician, run_jobs):
    return Driver(project, technician, run_jobs)
