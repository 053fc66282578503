import pytest
from django.db.models import Avg

from roadqa.acceptance.lots.standing import lots_of
from roadqa.accounts.models import Organisation, User
from roadqa.accounts.setup import needs_setup
from roadqa.coating.series import differences, series_of
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.results.models import OwnQuantity
from roadqa.specimens.models import ColumnMapping
from roadqa.specimens.photos.examples import TRAINABLE
from roadqa.training.choosing import freeze, offers_for
from roadqa.training.data_sets import laid_out
from roadqa.uploads.models import project_folder
from roadqa.workspace.samples import works
from roadqa.workspace.samples.adding import sample_for, sample_with_users
from roadqa.workspace.samples.removal import remove_sample
from tests.coating.trays import confirmed
from tests.fixtures.people import api_as, signed_in
from tests.workspace.handover.moving import assert_moves_whole
from workers.contract import ignore_progress
from workers.texture.photo.pairs import read_pairs


def test_one_click_gives_the_whole_story_and_one_more_removes_it(
    manager, agency, run_jobs, django_capture_on_commit_callbacks
):
    client = signed_in(manager)
    landing = client.post("/samples/").url
    sample = Project.objects.get(is_sample=True)
    assert landing == f"/projects/{sample.pk}/"
    assert not sample.uploads.exists(), "files are made by jobs"

    assert [job.problem for job in run_jobs() if job.state != "succeeded"] == []
    warned = [
        (each.name, it["code"])
        for each in sample.submissions.exclude(method="photo").exclude(method="coating")
        for it in each.result["warnings"]
    ]
    assert warned == [("sample-scan-TP30.xyz", "no_volume_depth")], "only the flushed patch"
    lengths_m = dict(sample.sites.values_list("name", "length_m"))
    assert lengths_m == pytest.approx({"Sample Road": 1800, "Sample Ramp": 300}, abs=0.01)
    assert sample.tests.filter(site=None, tray=None).count() == 1
    assert (
        sample.measurements.filter(lon=None, test__tray=None).values("test").distinct().count() == 1
    )
    assert sample.measurements.filter(quantity="iri").count() == 72
    assert sample.tests.filter(method="scan").exclude(test_point=None).count() == 18

    photos = sample.tests.filter(method="photo", source="point", tested_on="2025-06-18")
    assert photos.exclude(mix=None).count() == 18
    access = Access(manager, sample)
    with laid_out(freeze(access, TRAINABLE, offers_for(access, TRAINABLE))) as dataset:
        pairs, left_out = read_pairs(dataset, dataset.manifest.examples, ignore_progress)
    assert (len(pairs), left_out) == (6, []), "each scan lies over its photo"

    patch = sample.measurements.filter(
        method="profile", quantity="mpd_mm", from_m__gte=1475, to_m__lte=1525
    )
    by_lane = dict(patch.values_list("lane__name").annotate(Avg("value")))
    assert by_lane["R1"] < 0.6 < 1.4 < by_lane["L1"]
    assert sample.tests.filter(shape="run", direction="decreasing").count() == 3

    assert sample.tests.filter(method="survey").count() == 3
    for survey in sample.confirmed_surveys.all():
        tops = works.tops_on(survey.surveyed_on, survey.lane.name)
        edge_m, layer = survey.extents.values_list("to_m", "layer__name")[0]
        assert (edge_m, layer) == (pytest.approx(tops[0][1], abs=3), tops[0][2])
    assert sample.confirmed_surveys.count() == 2

    standings = [lot.standing for lot in lots_of([sample]).order_by("pk")]
    assert standings == ["pass", "pass", "fail", "not_enough", "pass", "pass", *["not_enough"] * 2]

    boiled, dosed, plain = series_of(sample, None, "photo")
    assert [each.verdict for each in differences([plain, dosed])] == ["Better coated"] * 2
    assert (boiled.points[0].grade is not None, len(boiled.waiting)) == (True, 1)
    confirmed(boiled.first, manager)

    assert not OwnQuantity.objects.filter(organisation=agency).exists()
    assert not ColumnMapping.objects.filter(organisation=agency).exists()

    assert_moves_whole(sample, manager, run_jobs)

    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"/projects/{sample.pk}/sample/remove/")
    assert not Project.objects.filter(is_sample=True).exists()
    assert list(Organisation.objects.all()) == [agency]
    assert User.objects.filter(pk=manager.pk).exists()
    assert not project_folder(sample.pk).sizes()


def test_a_second_click_opens_the_same_sample_and_a_colleague_gets_another(manager, technician):
    assert sample_for(manager) == sample_for(manager) != sample_for(technician)
    assert api_as(manager).post("/api/v1/sample/").json()["id"] == sample_for(manager).pk


def test_someone_with_no_organisation_cannot_add_one(administrator):
    assert signed_in(administrator).post("/samples/").status_code == 403


def test_sample_users_are_new_each_time_and_leave_set_up_open(db):
    (first, users), (second, others) = sample_with_users(), sample_with_users()
    assert [user.role for user in users] == ["manager", "technician", "viewer"]
    secrets = [each for user in users + others for each in (user.email, user.password, user.token)]
    assert len(set(secrets)) == 18
    assert needs_setup()
    remove_sample(first)
    assert set(User.objects.values_list("email", flat=True)) == {user.email for user in others}
    assert list(Organisation.objects.all()) == [second.organisation]


def test_removal_keeps_accounts_that_have_gone_on_to_real_work(project):
    sample, users = sample_with_users()
    project.roles.create(user=User.objects.get(email=users[1].email), role="technician")
    remove_sample(sample)
    assert project.roles.count() == 1


def test_removal_keeps_an_organisation_that_has_other_projects(db):
    sample, _ = sample_with_users()
    real = sample.organisation.projects.create(name="Real work")
    remove_sample(sample)
    assert Project.objects.get() == real
    assert User.objects.count() == 3


def test_only_its_manager_removes_a_sample_and_only_a_sample(project, manager):
    sample, users = sample_with_users()
    url = f"/api/v1/projects/{sample.pk}/sample/"
    technician = User.objects.get(email=users[1].email)
    assert api_as(technician).delete(url).status_code == 403
    assert api_as(manager).delete(url).status_code == 404
    refused = api_as(manager).delete(f"/api/v1/projects/{project.pk}/sample/")
    assert refused.json()["error"]["code"] == "not_a_sample"
    assert api_as(User.objects.get(email=users[0].email)).delete(url).status_code == 204
    assert Project.objects.get() == project
