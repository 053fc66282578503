"""A round, driven through the API."""

import io
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image
from rest_framework.test import APIClient

from tests.fixtures.jobs import run_waiting_jobs

COVERAGE = {"sample": "A", "quantity": "coverage_pct"}


def soon():
    return timezone.now() + timedelta(days=7)


def photo_with_exif():
    exif, stream = Image.Exif(), io.BytesIO()
    exif[0x010F] = "Telltale camera"
    Image.new("RGB", (40, 30), "grey").save(stream, "JPEG", exif=exif, comment="Telltale site")
    return stream.getvalue()


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def refusal(response):
    assert response.status_code == 400, response.content
    return response.json()["error"]["message"]


class Guest:
    def __init__(self, issued, secret="s" * 32):
        self.id, self.issued = issued.get("id"), issued
        self.key = f"{issued['link'].partition('key=')[2]}.{secret}"
        self.client = APIClient()

    def url(self, rest=""):
        return f"/api/v1/interlab/round-link/{rest}?key={self.key}"

    @property
    def page(self):
        return f"/interlab/round-link/?key={self.key}"

    def get(self, rest=""):
        return self.client.get(self.url(rest))


class Run:
    def __init__(self, coordinator, *items, is_open=True, **fields):
        self.coordinator = coordinator
        fields = {"name": "Spring round", "deadline": soon().isoformat()} | fields
        self.id = ok(coordinator.api.post(coordinator.api_url("rounds/"), fields, "json"))["id"]
        self.items = [ok(self.post("items/", item))["id"] for item in items or [COVERAGE]]
        if is_open:
            ok(self.post("open/"))

    def page(self, rest=""):
        return self.coordinator.url(f"rounds/{self.id}/{rest}")

    def url(self, rest=""):
        return f"/api/v1{self.page(rest)}"

    def get(self, rest="", by=None):
        return (by or self.coordinator).api.get(self.url(rest))

    def post(self, rest, body=None, by=None):
        return (by or self.coordinator).api.post(self.url(rest), body or {}, "json")

    def send(self, by, *values, **more):
        """One list of replicates for each item, in order."""
        pairs = zip(self.items, values, strict=False)
        body = {"results": [{"item": item, "values": its, **more} for item, its in pairs if its]}
        if isinstance(by, Guest):
            return by.client.post(by.url(), body, "json")
        return self.post("results/", body, by)

    def guest(self, name, **secret):
        return Guest(ok(self.post("laboratories/", {"name": name})), **secret)

    def guests_send(self, *laboratories):
        guests = [self.guest(f"Guest {number}") for number in range(len(laboratories))]
        for guest, values in zip(guests, laboratories, strict=True):
            ok(self.send(guest, *values))
        return guests

    def upload(self, rest, name, content, **fields):
        file = SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
        return self.coordinator.api.post(self.url(rest), {"file": file, **fields})

    def outcome(self):
        run_waiting_jobs()
        return ok(self.get("files/"))[0]

    def close(self):
        ok(self.post("close/"))
        return ok(self.get("report/"))
