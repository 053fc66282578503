import pytest

from roadqa.results.models import Measurement
from tests.fixtures.people import signed_in
from tests.fixtures.results import sine_profile
from tests.fixtures.roads import lane_named, north_of_start, straight_site


class Asking:
    def __init__(self, client, files, submissions):
        self.client = client
        self.address = f"{files}places/?ids={','.join(str(each.pk) for each in submissions)}"

    @property
    def forms(self):
        return self.client.get(self.address).context["forms"]

    def answer(self, form, **changes):
        proposed = {field.name: field.value() or "" for field in form}
        hidden = {"gap": form.gap.key, "proposed_start": form.proposed_start}
        return self.client.post(self.address, proposed | hidden | changes)


@pytest.fixture
def ask(client, files):
    return lambda *submissions: Asking(client, files, submissions)


def test_runs_are_asked_about_together_and_each_has_its_own_start(ask, send, site):
    runs = [send(f"{n}.csv", sine_profile(2, n)) for n in (1, 2)]
    first, second = (run.tests.get() for run in runs)
    asking = ask(*runs)
    [form] = asking.forms
    assert asking.answer(form, **{f"start_{second.pk}": "0+500"}).status_code == 204
    placed = Measurement.objects.filter(quantity="mpd_mm").values_list("test", "from_m", "lane")
    lane = lane_named(site, "R1").pk
    assert set(placed) == {(first.pk, 0, lane), (second.pk, 500, lane)}
    assert asking.forms == []


def test_a_down_chainage_lane_proposes_its_direction_and_the_far_end(ask, send, site):
    asking = ask(send("run.csv", sine_profile(2)))
    lane = lane_named(site, "L1").pk
    form = asking.answer(asking.forms[0], lane=lane, changed="lane").context["form"]
    assert (form["direction"].value(), form.start_fields[0].value()) == ("decreasing", "2+000")
    asking.answer(form)
    assert Measurement.objects.first().from_m == pytest.approx(1998, abs=0.2)


def test_a_start_off_the_site_is_refused_with_the_site_s_range(ask, send, site):
    asking = ask(send("run.csv", sine_profile(2)))
    [form] = asking.forms
    response = asking.answer(form, **{form.start_fields[0].name: "7+000"})
    assert "runs from 0+000.0 to 2+000.0" in response.text
    assert Measurement.objects.first().from_m is None


def test_each_stated_road_is_asked_about_once(ask, send, site, project):
    other = straight_site(project, "B2")
    rows = "North road,100,0.8\nNorth road,200,0.9\nSpur,50,1.0\n"
    asking = ask(send("sheet.csv", f"Road,Chainage (m),MTD (mm)\n{rows}"))
    north, spur = asking.forms
    assert (north.gap.stated_site, len(north.rows)) == ("North road", 2)
    asking.answer(north, site=site.pk)
    asking.answer(spur, site=other.pk)
    placed = set(Measurement.objects.values_list("site", "from_m"))
    assert placed == {(site.pk, 100), (site.pk, 200), (other.pk, 50)}
    assert asking.forms == []


def test_coarse_fixes_get_a_lane_only_once_it_is_confirmed(ask, send, site):
    rows = ("{1:.8f},{0:.8f},0.8".format(*north_of_start(m, -1.7)) for m in (100, 200))
    asking = ask(send("sheet.csv", "\n".join(["Latitude,Longitude,MTD (mm)", *rows])))
    assert set(Measurement.objects.values_list("lane", flat=True)) == {None}
    [form] = asking.forms
    asking.answer(form)
    assert set(Measurement.objects.values_list("lane", flat=True)) == {lane_named(site, "L1").pk}


def test_a_test_point_gains_the_site_that_its_sheet_is_given(ask, send, site, project):
    straight_site(project, "B2")
    asking = ask(send("sand.csv", "Point,Chainage (m),MTD (mm)\nP1,100,0.8\n"))
    pendulum = send("pendulum.csv", "Point,BPN20\nP1,60\n")
    asking.answer(asking.forms[0], site=site.pk)
    assert (pendulum.tests.get().site, pendulum.tests.get().distance_m) == (site, 100)


def test_a_sheet_with_no_positions_is_not_asked_about(ask, send, site):
    assert ask(send("lab.csv", "MTD (mm),Mix\n0.8,SMA\n0.9,SMA\n")).forms == []


def test_without_a_road_a_manager_is_shown_the_way_to_add_one(ask, send, client, manager):
    address = ask(send("run.csv", sine_profile(2))).address
    page = client.get(address).text
    assert "no road yet" in page
    assert "Add the road" not in page
    assert "Add the road" in signed_in(manager).get(address).text


def test_a_laboratorys_specimens_need_no_place_until_there_is_a_road(
    ask, send, client, files, project
):
    def seen():
        page = client.get(files)
        return page.context["attention_count"], "Needs a place" in page.text

    lone = send("one.csv", "MTD (mm),Mix\n0.8,SMA\n")
    assert "no road yet" not in client.get(ask(lone).address).text
    send("slabs.csv", "Slab,MTD (mm)\nS1,0.8\nS2,0.9\n")
    assert seen() == (0, False)
    straight_site(project)
    assert seen() == (1, True)
