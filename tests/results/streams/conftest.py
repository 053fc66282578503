import pytest
from rest_framework.test import APIClient

from roadqa.projects.access import Access
from roadqa.uploads.streams import storing
from roadqa.uploads.streams.devices import add_device
from roadqa.uploads.streams.models import Stream


class Robot:
    def __init__(self, project, technician, run_jobs, rig=None):
        self.run_jobs = run_jobs
        self.device, self.token = add_device(Access(technician, project), "Robot 1", rig)
        self.api = APIClient(headers={"Authorization": f"Bearer {self.token}"})
        self.streams = f"/api/v1/projects/{project.pk}/streams/"

    def open(self, layout, key="boot-1", **more):
        answer = self.api.post(self.streams, {"key": key, **layout, **more}, format="json")
        if answer.status_code < 300:
            self.id = answer.json()["id"]
            self.address = f"{self.streams}{self.id}/"
        return answer

    def post(self, batch):
        return self.api.post(f"{self.address}batches/", batch, format="json")

    def send(self, batches):
        for batch in batches:
            assert (answer := self.post(batch)).status_code == 200, answer.json()

    def close(self, **body):
        return self.api.post(f"{self.address}close/", body, format="json")

    @property
    def stream(self):
        self.run_jobs()
        return Stream.objects.get(pk=self.id)

    def finish(self):
        assert self.close().status_code == 200
        return self.stream.submission


@pytest.fixture
def robot(project, technician, run_jobs, monkeypatch):
    monkeypatch.setattr(storing, "BURST", 10_000)
    return Robot(project, technician, run_jobs)
