"""What shows while a stream is open, and what it becomes."""

import json
from base64 import b64encode

import pytest

from roadqa.drives.examples import TRAINABLE
from roadqa.jobs.events import events_after
from roadqa.jobs.models import Event, Job
from roadqa.projects.access import Access
from roadqa.results.rigs.saving import add_rig
from roadqa.training.choosing import chosen_offers, freeze, offers_for
from roadqa.training.promoting import promote
from roadqa.training.runs import start_run
from tests.drives import roads
from tests.drives.conftest import Driver
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.roads import north_of_start
from tests.fixtures.streams import fixes_of, log_stream, sound_stream
from tests.outside_data import outside
from tests.results.streams.test_protocol import fall_silent
from tests.surveys.runs.days import RIG
from workers.acoustics.simulation.files import PA_PER_UNIT
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import Edge, Hump, Road
from workers.layers.simulation.run import simulate

EDGES = [Edge(8, 80, 0.25), Edge(45, -60, 0.25), Edge(90, 120, 0.25)]


def send_in_turns(robot, batches, each):
    for start in range(0, len(batches), each):
        robot.send(batches[start : start + each])
        robot.run_jobs()


def test_a_robot_s_steps_show_live_and_count_only_as_a_file(
    robot, project, site, technician, viewer, send
):
    run = simulate(Road(100, [*EDGES, Hump(25, 60, 1.0)]), speed_m_s=0.8, seed=3)
    text = csv_text(run, [north_of_start(at_m, 1.7) for at_m in (100, 200)], speed=True)
    robot.device.rig = add_rig(Access(technician, project), "survey", name="Rover", settings=RIG)
    robot.device.save()
    layout, batches = log_stream(text)
    robot.open(layout)
    send_in_turns(robot, batches, 4)

    live = api_as(viewer).get(robot.streams).json()["streams"][0]["provisional"]
    assert [it["direction"] for it in live["steps"]] == ["up", "down", "up"]
    assert [it["time_s"] for it in live["steps"]] == pytest.approx(
        [it.time_s for it in run.steps], abs=0.5
    )
    assert [it["step_mm"] for it in live["steps"]] == pytest.approx([80, 60, 120], rel=0.15)
    assert live["place"].startswith(f"{site}, 0+")
    assert robot.stream.cursor["first"] > len(batches) / 3
    assert (project.tests.count(), project.submissions.count(), project.uploads.count()) == (
        0,
        0,
        0,
    )
    assert Job.objects.count() == 1
    assert Event.objects.filter(topic__in=("job", "streams")).count() <= 2
    assert not events_after(project.pk, Event.objects.latest("pk").pk - 5)["resync"]

    streamed = robot.finish()
    assert streamed.rig == robot.device.rig
    as_file = send("log.csv", text, settings=RIG)
    assert streamed.result["values"] == as_file.result["values"]
    assert streamed.result["artefacts"]["survey.json"] == as_file.result["artefacts"]["survey.json"]
    assert "Robot 1" in signed_in(viewer).get(f"/projects/{project.pk}/live/").text


def test_steps_are_shown_once_across_a_lost_batch_and_a_clock_that_starts_again(robot):
    run = simulate(Road(100, EDGES), speed_m_s=0.8, seed=4)
    layout, batches = log_stream(csv_text(run, speed=True), len(run.motion) // 60)
    restart_s = batches[40]["rows"][0][0]
    for row in (row for batch in batches[40:] for row in batch["rows"]):
        row[0] = round(row[0] - restart_s, 4)
    del batches[12:15]
    robot.open(layout, settings=RIG)
    send_in_turns(robot, batches, 3)
    found = [it["time_s"] for it in robot.stream.live["steps"]]
    assert found == pytest.approx([it.time_s for it in run.steps], abs=1)
    assert robot.finish().result["values"]["event_count"] == 3


@pytest.mark.parametrize(
    "name", ["husky/imu_00.csv", "concrete/imu_3.csv", "wheelchair/gravel.csv"]
)
def test_a_real_log_gives_the_result_of_its_file(robot, send, name):
    text = outside(f"robot/{name}").read_text(encoding="utf-8-sig")
    layout, batches = log_stream(text, 1000)
    robot.open(layout)
    robot.send(batches)
    assert robot.stream.live["duration_s"] > 5
    streamed, as_file = robot.finish().result, send("log.csv", text).result
    assert streamed["values"] == as_file["values"]
    assert streamed["artefacts"]["survey.json"] == as_file["artefacts"]["survey.json"]


def test_a_drive_shows_its_level_and_surface_and_ends_as_its_file(
    robot, project, site, technician, manager, viewer, run_jobs
):
    driver, access = Driver(project, technician, run_jobs), Access(manager, project)
    learnt = driver.send(roads.pair(0))
    for section, name in enumerate(roads.NAMES, 1):
        friction = {"friction_low": 0.2, "friction_high": 0.25} if name == "Snow" else {}
        driver.label(learnt, driver.add_class(name, **friction), section=section)
    data_set = freeze(access, TRAINABLE, chosen_offers(offers_for(access, TRAINABLE), None), "")
    run = start_run(access, data_set, {"epochs": 3, "batches": 15})
    run_jobs()
    run.refresh_from_db()
    promote(access, run.version)

    drive, settings = roads.driven(1), {"pa_per_unit": PA_PER_UNIT}
    layout, batches = sound_stream(roads.sound(1), fixes := fixes_of(drive))
    robot.open(layout, started_at=drive.start.isoformat(), settings=settings)
    send_in_turns(robot, batches, 3)
    live = api_as(viewer).get(robot.streams).json()["streams"][0]["provisional"]
    shown, joint_s = live["segments"], float(drive.time_at(500))
    right = [it.get("surface") == roads.NAMES[it["start_s"] > joint_s] for it in shown]
    assert sum(right) >= 0.85 * len(right)
    assert {(it["friction"], it["basis"]) for it in shown if it.get("surface") == "Snow"} == {
        ("0.20 to 0.25", "indicative")
    }
    assert live["segment_count"] in (48, 49, 50)
    assert len(json.dumps(live)) < 20_000

    streamed = robot.finish()
    lines = (f"{drive.start.timestamp() + fix[0]},{','.join(map(str, fix[1:]))}" for fix in fixes)
    track = "\n".join(["time,latitude,longitude,speed (m/s),accuracy (m)", *lines]).encode()
    files = {"drive.wav": roads.sound(1), "track.csv": track}
    as_file = driver.send(files, start_time=drive.start.isoformat(), **settings)
    assert streamed.result["values"] == as_file.result["values"]
    assert streamed.drive.segment_rows == as_file.drive.segment_rows
    final = [it.corrected for it in as_file.drive.segments][: live["segment_count"]]
    assert [it["corrected"] for it in shown] == pytest.approx(final[-len(shown) :], abs=0.6)
    upload = streamed.files.first().upload_id
    assert (
        api_as(viewer).get(f"/api/v1/projects/{project.pk}/uploads/{upload}/file").status_code
        == 403
    )


def test_a_backlog_of_sound_with_no_position_is_read_to_its_end(robot):
    layout, batches = sound_stream(roads.sound(1), batch_s=4)
    robot.open(layout)
    robot.send(batches[:2] + batches[7:])
    live = robot.stream.live
    assert live["segment_count"] == int(roads.driven(1).duration_s - 0.1)
    assert sum(it["flags"] == ["silent"] for it in live["segments"]) == 20
    assert live["unit"] == "dBFS(A)"


@pytest.mark.parametrize("closes_first", [True, False])
def test_a_replay_that_was_cut_off_stops_counting_once_it_arrives_whole(
    robot, project, run_jobs, closes_first
):
    text = csv_text(simulate(Road(100, EDGES), speed_m_s=0.8, seed=3), speed=True)
    layout = log_stream(text)[0] | {"files": ["log.csv"], "settings": RIG}

    def send_up_to(end, key):
        robot.open(layout, key)
        parts = (text[at : min(at + 200_000, end)].encode() for at in range(0, end, 200_000))
        robot.send(
            {"number": number, "part": {"file": 0, "data": b64encode(part).decode()}}
            for number, part in enumerate(parts)
        )

    send_up_to(text.index("\n", len(text) // 2) + 1, "first")
    if closes_first:
        fall_silent()
        assert robot.stream.submission.current_tests().exists()
    send_up_to(len(text), "second")
    whole = robot.finish()
    fall_silent()
    run_jobs()
    assert not project.streams.filter(submission=None).exists()
    counted = project.tests.filter(analysis__state="current")
    assert {test.submission for test in counted} == {whole}
