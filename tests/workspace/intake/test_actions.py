import numpy as np
import pytest

from roadqa.results.models import Measurement, OwnQuantity
from roadqa.workspace.intake.questions import question_of
from tests.fixtures.results import sine_profile

SAND = "Point,D1 (mm),D2 (mm)\nP{},200,200\n"


@pytest.fixture
def act(client, files, run_jobs):
    def post(submission, action, **data):
        response = client.post(f"{files}{submission.pk}/{action}/", data)
        run_jobs()
        submission.refresh_from_db()
        return response

    return post


def values(quantity):
    return list(
        Measurement.objects.current().filter(quantity=quantity).values_list("value", flat=True)
    )


def test_one_answer_serves_the_files_that_ask_the_same_and_no_others(send, act):
    first, second = (send(f"{number}.csv", SAND.format(number)) for number in (1, 2))
    other = send("notes.txt", "no readings here")
    also = f"{second.pk},{other.pk}"
    act(first, "answer", question=question_of(first).key, volume_ml="25", also=also)
    other.refresh_from_db()
    assert values("mtd_mm") == pytest.approx([4 * 25_000 / (np.pi * 200**2)] * 2)
    assert other.settings == {}


@pytest.mark.parametrize("typed", ["", "-5", "much"])
def test_a_bad_answer_is_asked_again(send, act, typed):
    sheet = send("sand.csv", SAND.format(1))
    response = act(sheet, "answer", question=question_of(sheet).key, volume_ml=typed)
    assert list(response.context["form"].errors) == ["volume_ml"]
    assert sheet.job.state == "needs_answer"


def test_the_last_volume_is_proposed_in_plain_sight(client, files, send):
    send("1.csv", SAND.format(1), settings={"volume_ml": 50, "mapping": {"Point": "point"}})
    card = client.get(f"{files}tray/", {"ids": send("2.csv", SAND.format(2)).pk}).text
    assert 'value="50"' in card
    assert "Filled in from the last table" in card


def test_a_suggestion_is_one_click(client, files, send, act):
    # Steps of 4 mm in 1 mm are spikes at the standard factor of 3, and not at 6.
    lines = (f"{x},{4 * (x // 10 % 2)}" for x in range(2000))
    run = send("chipseal.csv", "\n".join(["Distance (mm),Height (mm)", *lines]))
    assert "Analyse with spike factor 6" in client.get(f"{files}tray/?ids={run.pk}").text
    act(run, "answer", question=question_of(run).key)
    assert (run.job.state, run.settings) == ("succeeded", {"spike_factor": 6})


def test_an_unknown_kind_is_read_as_the_method_chosen(send, act):
    notes = send("notes.txt", "no readings here")
    act(notes, "answer", question=question_of(notes).key, method="profile")
    assert notes.method == "profile"
    assert notes.problem["code"] != "unknown_kind"


def test_columns_are_confirmed_and_changed_later(client, files, send, act, agency):
    OwnQuantity.objects.create(organisation=agency, key="iri", label="IRI", unit="m/km")
    table = send("survey.csv", "From (m),To (m),MPD (mm),Q\n0,10,0.8,2.5\n", accept_proposals=False)
    form = client.get(f"{files}{table.pk}/columns/").context["form"]
    proposed = {field.name: field.value() for field in form}
    assert list(proposed.values()) == ["from_station", "to_station", "mpd_mm", "ignore"]
    act(table, "columns", **proposed)
    assert (values("mpd_mm"), values("iri")) == ([0.8], [])
    act(table, "columns", **proposed | {"c3": "iri:left"})
    assert (values("mpd_mm"), values("iri")) == ([0.8], [2.5])


def test_a_rerun_pins_only_what_was_changed(client, files, send, act):
    run = send("run.csv", sine_profile(2), settings={"spike_factor": "6", "upside_down": "false"})
    form = client.get(f"{files}{run.pk}/").context["rerun_form"]
    typed = {field.name: field.value() for field in form if field.value()}
    act(run, "rerun", **typed | {"reporting_length_m": "1"})
    assert run.settings == {"spike_factor": 6, "reporting_length_m": 1}
    assert len(values("mpd_mm")) == 2


def test_retracting_needs_a_reason(send, act):
    sheet = send("sand.csv", "Point,MTD (mm)\nP1,0.8\nP2,0.9\n")
    act(sheet, "retract", reason=" ")
    assert len(values("mtd_mm")) == 2
    act(sheet, "retract", reason="Wet surface")
    assert values("mtd_mm") == []
