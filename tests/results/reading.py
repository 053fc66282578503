"""Records measurements without a file, and reads them back through the API."""

import math
import uuid

import mapbox_vector_tile
import numpy as np
import pytest

from roadqa.results.findings import Analysed, Details, Finding, Value
from roadqa.results.models import Submission
from roadqa.results.recording import record_submission
from roadqa.results.registry import METHODS
from tests.fixtures.people import api_as
from workers.contract import Basis, Outcome


def finding(shape, values, key="", name="Test", **details):
    headline = {value.quantity: value.value for value in values}
    return Finding(key or uuid.uuid4().hex, name, shape, Details(**details), headline, values)


def sections(values, start_m=0.0, step_m=10.0, quantity="mpd_mm", **details):
    ends_m = start_m + step_m * np.arange(len(values) + 1)
    lengths = zip(map(float, values), ends_m.tolist(), ends_m[1:].tolist(), strict=False)
    return finding(
        "sections", [Value(quantity, it, None, *ends) for it, *ends in lengths], **details
    )


def spot(value, quantity="mpd_mm", **details):
    return finding("point", [Value(quantity, value)], **details)


def record(project, *findings, method="readings", basis=Basis.MEASURED, notes=None, again=None):
    """Returns the submission, which `again` takes for a rerun."""
    submission = again or Submission.objects.create(project=project, fingerprint=uuid.uuid4().hex)
    outcome = Outcome({}, basis=basis, notes=notes or {})
    record_submission(submission, Analysed(METHODS[method].spec, outcome, {}), findings)
    return submission


def tile_at(zoom, lon, lat):
    rise = math.log(math.tan(math.pi / 4 + math.radians(lat) / 2))
    return zoom, int((lon + 180) / 360 * 2**zoom), int((1 - rise / math.pi) / 2 * 2**zoom)


def degrees(tile, vertex):
    zoom, x, y = tile
    rise = math.pi * (1 - 2 * (y + vertex[1] / 4096) / 2**zoom)
    lat = math.degrees(2 * math.atan(math.exp(rise)) - math.pi / 2)
    return (x + vertex[0] / 4096) / 2**zoom * 360 - 180, lat


class Reader:
    def __init__(self, project, user):
        self.client, self.base = api_as(user), f"/api/v1/projects/{project.pk}/"

    def get(self, path, headers=None, **query):
        return self.client.get(self.base + path, query, headers=headers)

    def json(self, path, **query):
        response = self.get(path, **query)
        assert response.status_code == 200, response.content
        return response.json()

    def rows(self, **query):
        return self.json("measurements/", **query)["results"]

    def layer(self, key, **query):
        return {each["key"]: each for each in self.json("layers/", **query)["quantities"]}.get(key)

    def tile(self, tile, **query):
        """Each layer's features, as their properties with `at` for the vertices."""
        response = self.get("tiles/{}/{}/{}.mvt".format(*tile), **query)
        assert response.status_code == (200 if response.content else 204), response.content
        layers = mapbox_vector_tile.decode(response.content, default_options={"y_coord_down": True})
        return {"lines": [], "points": [], "dots": []} | {
            name: [
                each["properties"] | {"at": each["geometry"]["coordinates"]}
                for each in layer["features"]
            ]
            for name, layer in layers.items()
        }


@pytest.fixture
def read(project, viewer):
    return Reader(project, viewer)
