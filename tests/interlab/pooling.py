"""Putting results into a pool as a laboratory does, through the API."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.fixtures.jobs import run_waiting_jobs

HEADER = "Aggregate,Source,Binder,Additive,Dose (%),Procedure,Time (h),Coverage (%)\n"
TRAY = {
    "aggregate": "Limestone",
    "binder": "50/70",
    "procedure": "rolling_bottle",
    "conditioning_h": 24,
}


def rows(*values, aggregate="Granite", binder="50/70", additive=",", test="EN 12697-11,24"):
    return "".join(f"{aggregate},,{binder},{additive},{test},{value}\n" for value in values)


def get(lab, rest, **query):
    response = lab.api.get(lab.api_url(rest), query)
    assert response.status_code == 200, response.content
    return response.json()


def post(lab, rest, **body):
    return lab.api.post(lab.api_url(rest), body, format="json")


def records(lab, **query):
    return get(lab, "records/", **query)["results"]


def prepared(lab, response):
    assert response.status_code == 202, response.content
    assert [job.problem for job in run_waiting_jobs() if job.problem] == []
    return get(lab, f"contributions/{response.json()['id']}/")


def previewed(lab, content, name="results.csv", **choices):
    file = SimpleUploadedFile(
        name, (HEADER + content).encode() if name == "results.csv" else content
    )
    return prepared(lab, lab.api.post(lab.api_url("imports/"), {"file": file, **choices}))


def shared(lab, contribution):
    response = post(lab, f"contributions/{contribution['id']}/share/")
    assert response.status_code == 200, response.content
    return response.json()


def imported(lab, content, **choices):
    return shared(lab, previewed(lab, content, **choices))


def own_results(lab, **choices):
    keys = [each["key"] for each in get(lab, "results/")]
    return prepared(lab, post(lab, "contributions/", results=keys, **choices))


def exported(lab, ending, **query):
    return lab.api.get(lab.api_url(f"records.{ending}"), query).getvalue()
