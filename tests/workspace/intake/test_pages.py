import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.projects.models import Project
from tests.fixtures.people import signed_in
from tests.fixtures.results import sine_profile
from tests.workspace.roads.files import track

PLACED = {"station": "0+100", "lane": "R1", "wheel_path": "left"}
SAND = "Point,D1 (mm),D2 (mm)\nP{},200,200\n"


def names_on(response):
    return [card.submission.name for card in response.context["cards"]]


def test_a_card_gives_the_result_its_basis_and_its_place(client, files, send, site):
    run = send("run.csv", sine_profile(2, 1.5), details=PLACED)
    card = client.get(f"{files}tray/", {"ids": run.pk}).text
    assert "0.2 mm + 0.8·MPD" in card
    assert ">measured<" in card
    assert "A1 from 0+100.0, up-chainage, R1, left wheel path" in card
    assert f"/?test={run.tests.get().pk}" in card


def test_results_follow_the_project_s_units(client, files, send, project):
    Project.objects.update(units="us")
    sheet = send("sand.csv", "Point,MTD (mm)\nP1,1.27\nP2,2.54\n")
    assert "<strong>0.050 to 0.100</strong> in" in client.get(f"{files}tray/?ids={sheet.pk}").text


def test_the_list_is_searched_and_narrowed_to_what_needs_attention(client, files, send, site):
    send("placed.csv", sine_profile(2), details=PLACED)
    send("adrift.csv", sine_profile(2, 1.1))
    send("empty.csv", "")
    send("sand.csv", SAND.format(1))
    send("track.geojson", track("B2"))
    attention = names_on(client.get(files, {"show": "attention"}))
    assert attention == ["track.geojson", "sand.csv", "empty.csv", "adrift.csv"]
    assert names_on(client.get(files, {"q": "PLACE"})) == ["placed.csv"]


def test_the_list_makes_no_more_queries_for_more_files(client, files, send, site):
    def queries_after(number):
        send(f"run{number}.csv", sine_profile(1, 1 + number / 10), details=PLACED)
        send(f"sand{number}.csv", SAND.format(number))
        send(f"road{number}.geojson", track(f"B{number}"))
        client.get(files)
        with CaptureQueriesContext(connection) as queries:
            client.get(files)
        return len(queries)

    assert queries_after(1) == queries_after(2)


@pytest.mark.parametrize("content", ["", "words", SAND.format(1), sine_profile(1), track()])
def test_a_viewer_reads_a_file_s_page_and_cannot_act(client, files, send, viewer, content):
    page = f"{files}{send('<b>.csv', content).pk}/"
    assert "&lt;b&gt;.csv" in client.get(page).text
    watching = signed_in(viewer)
    assert "hx-post" not in watching.get(page).text
    for action in ("answer", "columns", "rerun", "read-as", "cancel", "retry", "retract"):
        assert watching.post(f"{page}{action}/").status_code == 403


def test_the_tray_shows_no_other_project_s_files(files, send, agency, owner):
    other = Project.objects.create(organisation=agency, name="Bypass")
    ids = {"ids": f"{send('empty.csv', '').pk},x,²,{'9' * 30}"}
    assert names_on(signed_in(owner).get(f"{files}tray/", ids)) == ["empty.csv"]
    assert names_on(signed_in(owner).get(f"/projects/{other.pk}/files/tray/", ids)) == []
