"""Road files for the tests, and sending them."""

import json

from roadqa.results.models import Submission
from roadqa.results.submitting import submit
from roadqa.uploads.store import store_upload
from tests.fixtures.roads import START, north_of_start
from tests.workers.geometry.road.files import alignment, landxml, line

# Due north along the central meridian of UTM zone 32, from about 50° N 9° E.
UTM_32 = "EPSG:32632"


def design(*names, length_m=500, start_m=1000, after=""):
    """LandXML with no coordinate system. Its alignments lie 200 m apart."""
    return landxml(
        "".join(
            alignment(
                line(f"5540000 {easting}", f"{5540000 + length_m} {easting}"),
                name,
                f'staStart="{start_m}"',
                after,
            )
            for name, easting in zip(names, range(500_000, 600_000, 200), strict=False)
        )
    )


def track(name="A1", length_m=2000):
    """GeoJSON along the test road."""
    geometry = {"type": "LineString", "coordinates": [START, north_of_start(length_m)]}
    return json.dumps({"type": "Feature", "properties": {"name": name}, "geometry": geometry})


def send_as(user, project, run_jobs, name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    upload, _ = store_upload(project, name, data, user)
    submission, _ = submit(project, user, [(upload, name)], **options)
    run_jobs()
    return Submission.objects.get(pk=submission.pk)
