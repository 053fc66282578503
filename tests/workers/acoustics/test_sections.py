import csv
import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from PIL import Image

from tests.workers.acoustics.drives import (
    ASPHALT,
    CONCRETE,
    POROUS,
    analysed,
    column,
    files_of,
    recorded,
    tone,
)
from workers.acoustics.comparison import compare_drives
from workers.acoustics.sections.changes import ChangeDetector
from workers.acoustics.simulation import Drive, Speeds

SPEEDS = Speeds([0, 12, 30, 45, 60, 64, 72, 90], [45, 45, 105, 100, 0, 0, 55, 90])
STRETCHES = [(250, ASPHALT), (330, CONCRETE), (290, ASPHALT), (400, POROUS), (250, CONCRETE)]
DRIVE = Drive(STRETCHES, SPEEDS)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return files_of(tmp_path_factory.mktemp("drive"), DRIVE)


def table(outcome, name):
    return list(csv.DictReader(io.StringIO(outcome.artefacts[name]().decode("utf-8-sig"))))


@pytest.mark.parametrize("file_count", [2, 1])
def test_changes_are_found_with_or_without_a_track(files, file_count):
    sections = table(analysed(*files[:file_count]), "sections.csv")
    ends_m = DRIVE.distance_at([float(section["end_s"]) for section in sections])
    assert ends_m == pytest.approx(DRIVE.ends_m, abs=5)


def test_one_surface_at_two_speeds_is_one_group(files):
    outcome = analysed(*files)
    assert [section["group"] for section in table(outcome, "sections.csv")] == list("12132")
    middles_m = (column(outcome, "start_m") + column(outcome, "end_m")) / 2
    agree = column(outcome, "section") == 1 + np.searchsorted(DRIVE.ends_m, middles_m)
    assert (~agree).sum() <= 4


def test_speed_gears_stops_and_traffic_make_no_section(tmp_path):
    drive = replace(DRIVE, stretches=[(2000, ASPHALT)], passing_per_km=2, seed=1)
    assert analysed(*files_of(tmp_path, drive)).values["section_count"] == 1


def changes_in(levels_db, size):
    times_s, speeds = 0.05 * np.arange(len(levels_db)), np.full(len(levels_db), 17.0)
    detector, changes = ChangeDetector(48_000), []
    for block in (slice(first, first + size) for first in range(0, len(times_s), size)):
        changes += detector.feed(times_s[block], speeds[block], levels_db[block])
    return [change.time_s for change in changes + detector.finish()]


@pytest.mark.parametrize("size", [37, 500, 10_000])
def test_a_stream_finds_a_lasting_step_and_not_a_bang(size):
    levels_db = np.random.default_rng(0).normal(size=(1500, 16))
    levels_db[400:] += np.linspace(-3, 3, 16)
    levels_db[700:715] += 10
    levels_db[1100:] -= 2
    assert changes_in(levels_db, size) == pytest.approx([20, 55], abs=0.2)


def test_what_a_page_plots_and_plays(files):
    outcome = analysed(*files, pa_per_unit=50)
    assert (
        len(table(outcome, "bands.csv")) == len(table(outcome, "segments.csv")) == len(outcome.rows)
    )
    trace = json.loads(outcome.artefacts["trace.json"]())
    assert len(trace["levels"]) * trace["step_s"] == pytest.approx(DRIVE.duration_s, abs=0.01)
    at_5_s = round((5 - trace["speed"]["first_s"]) / trace["step_s"])
    assert trace["speed"]["kmh"][at_5_s] == pytest.approx(45, abs=3)
    assert trace["suggested_offset_s"] is None, "its clock is right"


def test_a_tone_is_drawn_and_played_at_its_time_and_pitch(tmp_path):
    samples = np.r_[tone(300, 2, 48_000), tone(4000, 2, 48_000)] / 50
    outcome = analysed(recorded(tmp_path, samples, 48_000))
    shades = np.asarray(Image.open(io.BytesIO(outcome.artefacts["scalogram.png"]())))
    rows_hz = np.geomspace(20_000, 50, len(shades))
    assert rows_hz[shades[:, [20, 60]].argmax(axis=0)] == pytest.approx([300, 4000], rel=0.07)
    heard, rate_hz = soundfile.read(io.BytesIO(outcome.artefacts["listening.mp3"]()))
    assert len(heard) / rate_hz == pytest.approx(4, abs=0.1)
    assert np.abs(np.fft.rfft(heard[-rate_hz:])).argmax() == 4000
    assert heard.std() == pytest.approx(0.12, rel=0.2)


def test_an_analysis_loads_neither_torch_nor_what_librosa_compiles(files):
    script = (
        "import sys; from workers.acoustics.spec import SPEC;"
        "from workers.contract import InputFile;"
        "SPEC.run([InputFile.at(sys.argv[1])]);"
        "print({'torch', 'librosa.util.utils', 'librosa.core.audio'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, files[0].path]).strip() == b"set()"
    )


def test_repeat_drives_are_compared_where_they_overlap():
    first = [(at, at + 20, 90 + at / 100) for at in range(0, 200, 20)]
    backwards = [(at + 20, at, 91 + at / 100) for at in range(45, 140, 20)]
    elsewhere = [(500, 520, 80), (520, 540, None)]
    comparison = compare_drives([first, backwards, elsewhere])
    louder, apart = comparison.differences
    assert (louder.length_m, louder.mean_db) == pytest.approx((100, 1.01))
    assert louder.correlation > 0.99
    assert not louder.agrees
    assert apart is None
    assert comparison.repeatability_db == pytest.approx(1.01 / np.sqrt(2), abs=0.001)
    assert compare_drives([[], []]).differences == [None]
