import pytest

from roadqa.projects.models import Project
from tests.fixtures.people import api_as, signed_in

SMA = {"name": "SMA 10", "kind": "sma", "nominal_size_mm": 10, "laid_on": "2025-06-01"}


@pytest.fixture
def page(project):
    return f"/projects/{project.pk}/settings/mixes/"


@pytest.fixture
def api_path(project):
    return f"/api/v1/projects/{project.pk}/mixes/"


def test_add_edit_and_delete_on_the_page(page, project, manager):
    client = signed_in(manager)
    assert "1 Jun 2025" in client.post(page, SMA, follow=True).text
    mix = project.mixes.get()
    client.post(f"{page}{mix.pk}/", SMA | {"binder": "PMB"})
    assert project.mixes.get().binder == "PMB"
    client.post(f"{page}{mix.pk}/delete/")
    assert not project.mixes.exists()


def test_add_edit_and_delete_through_the_api(api_path, manager, viewer):
    api = api_as(manager)
    path = f"{api_path}{api.post(api_path, SMA).json()['id']}/"
    api.patch(path, {"binder": "PMB"})
    assert api_as(viewer).get(path).json().items() >= (SMA | {"binder": "PMB"}).items()
    assert api_as(viewer).delete(path).status_code == 403
    assert api.delete(path).status_code == 204


@pytest.mark.parametrize(
    "fault",
    [
        {"name": "ac 14"},
        {"nominal_size_mm": 0},
        {"nominal_size_mm": 151},
        {"nominal_size_mm": "nan"},
    ],
)
def test_faults_are_reported_on_their_field(fault, page, api_path, project, manager):
    project.mixes.create(name="AC 14")
    assert signed_in(manager).post(page, SMA | fault).context["form"].errors.keys() == fault.keys()
    fields = api_as(manager).post(api_path, SMA | fault).json()["error"]["fields"]
    assert fields.keys() == fault.keys()
    assert project.mixes.count() == 1


def test_another_projects_mix_is_not_found(page, api_path, agency, manager):
    mix = Project.objects.create(organisation=agency, name="Other").mixes.create(name="AC 14")
    assert signed_in(manager).post(f"{page}{mix.pk}/delete/").status_code == 404
    assert api_as(manager).get(f"{api_path}{mix.pk}/").status_code == 404


def test_a_mix_in_use_is_kept_and_the_reason_given(page, api_path, project, manager):
    mix = project.mixes.create(name="AC 14")
    project.tests.create(name="Patch 1", method="readings", shape="point", mix=mix)
    assert (
        "cannot be deleted while tests"
        in signed_in(manager).post(f"{page}{mix.pk}/delete/", follow=True).text
    )
    assert api_as(manager).delete(f"{api_path}{mix.pk}/").json()["error"]["code"] == "mix_in_use"
    assert project.mixes.get() == mix
