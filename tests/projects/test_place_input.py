import pytest
from django.template.loader import render_to_string

from roadqa.projects.models import Project, TestPoint
from roadqa.projects.place_form import PlaceForm
from roadqa.projects.place_serializer import PlaceSerializer
from roadqa.projects.placing import settle
from roadqa.projects.sites import create_site
from tests.fixtures.roads import lane_named, straight_site
from workers.geometry.stations import Equation, Stationing


def typed(project, **data):
    return PlaceForm({"source": "chainage", **data}, project=project)


def sent(project, **data):
    return PlaceSerializer(data=data, context={"project": project})


def test_a_us_project_types_feet(project, site):
    project.units = Project.Units.US
    form = typed(project, station="10+00", offset_m="10", offset_side="left", lat="hidden junk")
    assert form.is_valid()
    place = form.place_fields()
    assert (place["site"], place["lat"]) == (site, None)
    assert (place["station_m"], place["offset_m"]) == pytest.approx((304.8, -3.048))


def test_a_station_that_occurs_twice_offers_both_places(project):
    create_site(project, "A1", Stationing(1000, 0, (Equation(500, 400),)))
    form = typed(project, station="0+450")
    assert not form.is_valid()
    assert [distance_m for distance_m, _ in form.places] == [450, 550]
    assert "550.0 m from the start" in render_to_string(
        "projects/place_fields.html", {"place": form}
    )
    form = typed(project, station="0+450", distance_m="550.0")
    assert form.is_valid()
    assert form.place_fields()["distance_m"] == 550


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ({"station": "9+000"}, "station"),
        ({"station": "soon"}, "station"),
        ({}, "station"),
        ({"station": "100", "offset_m": "350"}, "offset_m"),
        ({"source": "gps", "lat": "50"}, "lon"),
        ({"source": "gps", "lat": "nan", "lon": "10"}, "lat"),
    ],
)
def test_a_fault_names_its_field(project, site, data, field):
    assert list(typed(project, **data).errors) == [field]
    serializer = sent(project, **{"source": "chainage", **data})
    assert not serializer.is_valid()
    assert list(serializer.errors) == [field]


def test_only_the_projects_own_sites_and_their_lanes_are_taken(project, site, agency):
    other = straight_site(project, "A2")
    foreign = straight_site(Project.objects.create(organisation=agency, name="Other"))
    for data, field in [
        ({"site": foreign.pk}, "site"),
        ({"lane": lane_named(foreign, "R1").pk}, "lane"),
        ({"site": site.pk, "lane": lane_named(other, "R1").pk}, "lane"),
        ({}, "site"),
    ]:
        assert list(typed(project, station="100", **data).errors) == [field]
        serializer = sent(project, station="100", **data)
        assert not serializer.is_valid()
        assert list(serializer.errors) == [field]


def test_a_form_saved_unchanged_moves_nothing(project, site):
    point = TestPoint(source="chainage", site=site, station_m=123.456, offset_m=-1.25)
    settle(point, [site])
    shown = PlaceForm(project=project, placed=point)
    data = {field.name: field.value() for field in shown if field.value() is not None}
    form = PlaceForm(data, project=project, placed=point)
    assert form.is_valid()
    place = form.place_fields()
    assert (place["station_m"], place["offset_m"]) == pytest.approx((123.456, -1.25))
    assert place["lane"] == lane_named(site, "L1")
