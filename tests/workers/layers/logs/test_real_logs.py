"""Logs from real robots and loggers are read, or told what they lack."""

import pytest

from tests.outside_data import outside
from workers.contract import InputFile
from workers.layers.logs.reading import read_log
from workers.layers.logs.settings import LogSettings
from workers.layers.spec import SPEC
from workers.methods import recognise
from workers.refusals import Refusal

PHONE = [f"loggers/sensor-logger/{name}.csv" for name in ("Accelerometer", "Gyroscope")]


def files(*names):
    return [InputFile.at(outside(f"robot/{name}")) for name in names]


@pytest.mark.parametrize(
    "name", [*(f"husky/imu_0{n}.csv" for n in "123"), *(f"concrete/imu_{n}.csv" for n in "126")]
)
def test_a_flat_run_gives_no_event_with_no_settings(name):
    outcome = SPEC.run(files(name))
    assert outcome.values["event_count"] == 0
    inferred = [outcome.inferred[key] for key in ("pitch_axis", "accel_unit", "gyro_unit")]
    assert inferred == ["y", "m/s2", "rad/s"]


@pytest.mark.parametrize(
    ("names", "given", "duration_s", "up"),
    [
        (["loggers/esp32_mpu6050.csv"], {}, 80.48, "+z"),
        (["loggers/serial_dump.txt"], {"gyro_unit": "deg/s"}, 29.36, "+z"),
        (["wheelchair/gravel.csv"], {}, 40.02, "+z"),
        ([*PHONE, "loggers/sensor-logger/TotalAcceleration.csv"], {}, 33.66, "+y"),
    ],
)
def test_a_logger_s_file_is_read_whole(names, given, duration_s, up):
    assert recognise(files(*names)).method == "survey"
    log = read_log(files(*names), LogSettings(**given))
    assert log.motion.duration_s == pytest.approx(duration_s, abs=0.05)
    assert log.axes[2] == up
    assert 8.4 < log.motion.up_m_s2.mean() < 10


def test_the_wheels_may_have_a_file_of_their_own():
    speed = read_log(files("husky/imu_03.csv", "husky/pro_03.csv")).motion.speed_m_s
    assert speed.mean() == pytest.approx(0.72, abs=0.02)


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["loggers/vl53l0x_static.csv"], "has a distance sensor but lacks a gyroscope and an acc"),
        (["husky/pro_02.csv"], "has speed but lacks a gyroscope"),
        (PHONE[:1], "has an accelerometer but lacks a gyroscope"),
        (PHONE[1:], "has a gyroscope but lacks an accelerometer"),
        (PHONE, "TotalAcceleration or Gravity"),
        (["loggers/serial_dump.txt"], "does not give its gyroscope's unit"),
    ],
)
def test_part_of_a_log_is_told_what_it_lacks(names, words):
    assert recognise(files(*names)).method == "survey"
    with pytest.raises(Refusal, match=words):
        SPEC.run(files(*names))
