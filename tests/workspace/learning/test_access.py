"""Models are shared across an organisation, and its projects' data are not."""

import pytest
from django.core.exceptions import PermissionDenied

from roadqa.projects.access import Access
from roadqa.training.choosing import offers_for
from roadqa.training.comparing import start_comparison
from roadqa.training.promoting import promote
from roadqa.training.runs import start_run
from roadqa.training.validations import record_validation, standing_validation
from roadqa.training.versions import model_in_use
from tests.fixtures.learning import add_specimens, evidence, frozen, trained
from tests.fixtures.people import api_as, make_user, signed_in

SECRET = "Airfield"


def test_a_hidden_projects_names_and_data_stay_hidden(access, toy, agency, owner, viewer):
    closed = agency.projects.create(name=SECRET)
    add_specimens(closed, owner, 5, SECRET)
    theirs = Access(owner, closed)
    run = trained(theirs, name=SECRET)
    comparison = start_comparison(theirs, toy, [0, 1])
    promote(theirs, run.version)
    here = f"/projects/{access.project.pk}/models/toy/"
    for person in (access.user, viewer):
        for address in (here, f"{here}versions/1/", f"/api/v1{here}versions/1/"):
            text = signed_in(person).get(address).text
            assert "0.125" in text
            assert SECRET not in text
    assert f"{SECRET} " in signed_in(owner).get(f"{here}versions/1/").text
    client, at = signed_in(access.user), f"/api/v1{here}"
    assert SECRET not in client.get(f"{here}runs/{run.pk}/").text
    assert client.get(f"{at}versions/1/").json()["card"]["evaluation"]["scores"] == []
    for listing in ("examples/", "data-sets/", "comparisons/"):
        assert client.get(at + listing).json() == []
    assert client.get(f"{at}data-sets/{run.data_set_id}/file/").status_code == 404
    assert client.get(f"{at}comparisons/{comparison.pk}/").status_code == 404
    # Nor does a version trained from it carry them out.
    add_specimens(access.project, access.user, 4)
    trained(access, start=run.version)
    for number in (1, 2):
        refusal = client.get(f"{at}versions/{number}/file/").json()["error"]
        assert refusal["code"] == "not_yours_to_export"


def test_a_manager_from_another_organisation_only_reads(access, contractor):
    guest = make_user("guest", contractor)
    access.project.roles.create(user=guest, role="manager")
    add_specimens(access.project, access.user, 4)
    run = trained(access)
    client, here = signed_in(guest), f"/projects/{access.project.pk}/models/toy/"
    assert "Only a manager who is a member of Road agency" in client.get(here).text
    for action in ("train/", "versions/1/promote/", "compare/", f"runs/{run.pk}/resume/"):
        assert client.post(here + action).status_code == 403
    for download in ("versions/1/file/", f"data-sets/{run.data_set_id}/file/"):
        assert client.get(f"/api/v1{here}{download}").status_code == 403


def test_a_technician_cannot_stop_a_run_by_its_job(access, technician):
    add_specimens(access.project, technician, 3)
    run = start_run(access, frozen(access), {})
    address = f"/api/v1/projects/{access.project.pk}/jobs/{run.job_id}/cancel/"
    assert api_as(technician).post(address).status_code == 403
    assert api_as(access.user).post(address).status_code == 200


def test_a_sample_never_decides_for_a_real_project(toy, agency, owner):
    sample = Access(owner, agency.projects.create(name="Sample", is_sample=True))
    add_specimens(sample.project, owner, 4)
    version = trained(sample).version
    promote(sample, version)
    record_validation(sample, "toy", version.sha256, evidence())
    assert model_in_use(agency, "toy") == version
    real = Access(owner, agency.projects.create(name="Bypass"))
    assert model_in_use(agency, "toy") is None
    assert standing_validation(agency, "toy", version.sha256) is None
    assert [offer.by_default for offer in offers_for(real, toy)] == [False] * 4
    with pytest.raises(PermissionDenied, match="has real projects"):
        promote(sample, version)
