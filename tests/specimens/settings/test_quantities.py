import pytest

from roadqa.accounts.models import Organisation
from roadqa.results.models import OwnQuantity
from roadqa.specimens.models import ColumnMapping
from roadqa.specimens.settings.quantities import PRESETS
from tests.acceptance.lots import set_limit
from tests.fixtures.people import api_as, make_user, signed_in

SURVEY = "From (m),To (m),MPD (mm),IRI (m/km)\n0,10,1.1,2.5\n10,20,1.2,2.7\n"


@pytest.fixture
def url(project):
    return f"/api/v1/projects/{project.pk}/quantities/"


@pytest.fixture
def page_url(project):
    return f"/projects/{project.pk}/settings/quantities/"


@pytest.fixture
def iri(agency):
    return OwnQuantity.objects.create(organisation=agency, key="iri", label="IRI", unit="m/km")


def test_every_preset_is_added_by_one_click_and_read_from_a_table(project, manager, page_url, send):
    for key in [*PRESETS, "iri"]:
        page = signed_in(manager).post(page_url, {"preset": key}, follow=True)
    assert "already a quantity called IRI" in page.text
    headings = "From (m),To (m),IRI (m/km),Density (kg/m3),SCRIM,SMTD (mm),Rut depth (mm)"
    send("survey.csv", f"{headings}\n0,10,2.5,2350,0.45,0.9,4\n")
    assert dict(project.measurements.values_list("quantity", "value")) == {
        "iri": 2.5,
        "density": 2350,
        "scrim": 0.45,
        "smtd": 0.9,
        "rut_depth": 4,
    }


@pytest.mark.parametrize(
    "fields",
    [
        *(
            {"label": name}
            for name in ("MPD", "Mean texture depth", "lane", "Chainage", "f8", "iri")
        ),
        *({"label": "Mine", "key": key} for key in ("row", "bpn20_predicted", "a:b", "iri")),
        {"label": "Mine", "decimals": 7},
    ],
)
def test_names_with_a_meaning_are_refused(manager, url, iri, fields):
    assert api_as(manager).post(url, fields).status_code == 400


def test_keys_come_from_names_in_any_script(manager, url):
    names = ("Layer thickness", "平整度", "压实度")
    keys = [api_as(manager).post(url, {"label": name}).json()["key"] for name in names]
    assert keys == ["layer_thickness", "own", "own_2"]


def test_measurements_fix_the_unit_and_keep_the_quantity(manager, url, page_url, iri, send):
    client = api_as(manager)
    assert client.patch(f"{url}{iri.pk}/", {"unit": "mm/m"}).status_code == 200
    client.patch(f"{url}{iri.pk}/", {"unit": "m/km"})
    send("survey.csv", SURVEY)
    for refused in (
        client.patch(f"{url}{iri.pk}/", {"unit": "in/mi"}),
        client.delete(f"{url}{iri.pk}/"),
    ):
        assert refused.json()["error"]["code"] == "quantity_in_use"
    signed_in(manager).post(f"{page_url}{iri.pk}/", {"label": "Roughness", "decimals": 1})
    assert list(OwnQuantity.objects.values_list("key", "label", "unit")) == [
        ("iri", "Roughness", "m/km")
    ]


def test_what_others_rely_on_is_changed_only_by_someone_who_manages_it_all(
    agency, owner, iri, send
):
    send("survey.csv", SURVEY)
    colleague, theirs = make_user("colleague", agency), agency.projects.create(name="Another")
    theirs.roles.create(user=colleague, role="manager")
    url = f"/api/v1/projects/{theirs.pk}/quantities/{iri.pk}/"
    assert (
        api_as(colleague).patch(url, {"label": "Rut"}).json()["error"]["code"] == "quantity_shared"
    )
    assert api_as(owner).patch(url, {"label": "Roughness"}).status_code == 200


def test_an_outside_manager_reads_the_quantities_and_nothing_more(
    project, agency, contractor, url, page_url, iri
):
    outsider = make_user("outsider", contractor)
    project.roles.create(user=outsider, role="manager")
    mapping = ColumnMapping.objects.create(
        organisation=agency, mapping={"Private heading": "ignore"}
    )
    client, mappings = api_as(outsider), f"/api/v1/projects/{project.pk}/mappings/"
    assert client.get(url).json()["count"] == 1
    assert "Private heading" not in signed_in(outsider).get(page_url).text
    refused = [
        client.post(url, {"label": "Mine"}),
        client.delete(f"{url}{iri.pk}/"),
        client.get(mappings),
        client.delete(f"{mappings}{mapping.pk}/"),
        signed_in(outsider).post(f"{page_url}mappings/{mapping.pk}/forget/"),
    ]
    assert {each.status_code for each in refused} == {403}


def test_another_organisations_rows_are_not_found(project, manager, contractor, url, page_url):
    theirs = OwnQuantity.objects.create(organisation=contractor, key="iri", label="IRI")
    mapping = ColumnMapping.objects.create(organisation=contractor, mapping={})
    assert api_as(manager).delete(f"{url}{theirs.pk}/").status_code == 404
    assert signed_in(manager).post(f"{page_url}mappings/{mapping.pk}/forget/").status_code == 404


def test_mappings_are_listed_and_forgotten(manager, page_url, send):
    send("survey.csv", SURVEY, settings={"mapping": {"MPD (mm)": "mpd_mm"}})
    client = signed_in(manager)
    assert "Mean profile depth" in client.get(page_url).text
    client.post(f"{page_url}mappings/{ColumnMapping.objects.get().pk}/forget/")
    again = send("next.csv", SURVEY + "20,30,1,2\n", accept_proposals=False)
    assert again.job.problem["code"] == "confirm_mapping"


def test_mappings_that_a_change_would_make_wrong_are_forgotten(agency, manager, url):
    def remember(signature, role):
        ColumnMapping.objects.create(
            organisation=agency, signature=signature, mapping={signature: role}
        )

    remember("IRI (m/km)", "ignore")
    remember("Weather", "ignore")
    added = api_as(manager).post(url, PRESETS["iri"]).json()
    remember("Roughness", "iri:left")
    api_as(manager).delete(f"{url}{added['id']}/")
    assert ColumnMapping.objects.get().signature == "Weather"


def test_a_limit_fixes_the_unit_and_keeps_the_quantity(project, manager, url, iri):
    set_limit(project, manager, quantity="iri", least=None, mean_least=None, greatest=2.0)
    client, address = api_as(manager), f"{url}{iri.pk}/"
    for refused in (client.patch(address, {"unit": "in/mi"}), client.delete(address)):
        assert refused.json()["error"]["code"] == "quantity_in_use"
    client.delete(f"/api/v1/projects/{project.pk}/limits/1/")
    assert client.delete(address).status_code == 204


def test_a_sample_in_a_real_organisation_gives_no_outsider_its_lists(agency, project):
    sample = agency.projects.create(name="Imported", is_sample=True)
    outsider = make_user("outsider", Organisation.objects.create(name="Consultant"))
    sample.roles.create(user=outsider, role="manager")
    address = f"/api/v1/projects/{sample.pk}/"
    assert api_as(outsider).get(f"{address}mappings/").status_code == 403
    assert api_as(outsider).post(f"{address}quantities/", {"label": "Mine"}).status_code == 403
