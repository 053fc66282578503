from roadqa.projects.models import Project
from tests.fixtures.people import signed_in


def test_cards_show_the_organisation_role_and_counts(project, agency, viewer):
    Project.objects.create(organisation=agency, name="Not theirs").tests.create(name="Other")
    for name in ("North", "South"):
        project.sites.create(name=name, length_m=100)
    *_, retracted = (project.tests.create(name=name) for name in "ABCD")
    retracted.analysis = retracted.analyses.create(state="retracted")
    retracted.save()

    page = signed_in(viewer).get("/").text
    for expected in ("Ring road", "Road agency", '"badge">Viewer', "2 sites · 3 tests"):
        assert expected in page
    assert "Not theirs" not in page


def test_with_no_project_it_says_what_to_do_next(stranger, administrator):
    assert "Start your first project" in signed_in(stranger).get("/").text
    assert "/projects/new/" not in signed_in(administrator).get("/").text


def test_signed_out_visitors_are_sent_to_sign_in(db, client):
    assert client.get("/").url == "/accounts/login/?next=/"
