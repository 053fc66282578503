"""The same run, written down in every way, gives the same steps."""

import io
import zipfile

import numpy as np
import pytest
import xlsxwriter

from tests.workers.layers.logs.robot_logs import (
    RIG,
    START,
    analysed,
    assert_finds_the_steps,
    codes,
    columns,
    csv,
    fixes,
    run,
    saved,
)
from workers.layers.logs import bundle
from workers.layers.logs.reading import read_log
from workers.layers.spec import SPEC
from workers.methods import recognise
from workers.refusals import NeedsAnswer, Refusal

HEADINGS = [
    "Time_s,AccX,AccY,AccZ,GyroX_dps,GyroY_dps,GyroZ_dps,ToF_mm",
    "timestamp,a_x,a_y,a_z,g_x,g_y,g_z,D",
    "t [s],AcX,AcY,AcZ,GyX,GyY,GyZ,Range",
    "TIME,ACCELEROMETER X (m/s²),ACCELEROMETER Y (m/s²),ACCELEROMETER Z (m/s²),"
    "GYROSCOPE X (°/s),GYROSCOPE Y (°/s),GYROSCOPE Z (°/s),VL53L3CX",
    "seconds,imu.accel.x,imu.accel.y,imu.accel.z,imu.gyro.x,imu.gyro.y,imu.gyro.z,tof distance",
    "time,xacc,yacc,zacc,xgyro,ygyro,zgyro,dist_mm",
    "time,accel_x_m_s2,accel_y_m_s2,accel_z_m_s2,gx_deg_s,gy_deg_s,gz_deg_s,tof",
]


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("headings", HEADINGS)
def test_headings_are_understood(tmp_path, headings):
    outcome = analysed(tmp_path, dict(zip(headings.split(","), columns().values(), strict=True)))
    assert_finds_the_steps(outcome)
    inferred = [outcome.inferred[name] for name in ("pitch_axis", "gyro_unit", "tof_unit")]
    assert inferred == ["x", "deg/s", "mm"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n"),
        lambda text: text.replace(",", "   "),
        lambda text: text.replace(",", " , ").replace("\n", " ,\n"),
        lambda text: "ets Jul 29 2019\nrst:0x1 (POWERON_RESET)\nMPU6050 found\n\n" + text,
        lambda text: text.encode("utf-16"),
        lambda text: text[:-30],
    ],
)
def test_text_as_it_is_saved(tmp_path, spoil):
    assert_finds_the_steps(analysed(tmp_path, spoil(csv(columns()))))


def test_garbled_lines_are_left_out_and_counted(tmp_path):
    lines = csv(columns()).splitlines()
    lines[500], lines[900], lines[1200] = "8.3,0.\x7f?,x", lines[0], lines[1200] + lines[1201]
    outcome = analysed(tmp_path, "\n".join(lines))
    assert_finds_the_steps(outcome)
    assert "3 of" in outcome.warnings[0].message
    assert "line 501" in outcome.warnings[0].message


def test_units_in_a_row_of_their_own(tmp_path):
    units = "\ns,m/s2,m/s2,m/s2,deg/s,deg/s,deg/s,mm\n"
    log = read_log([saved(tmp_path, csv(columns()).replace("\n", units, 1))])
    assert (log.findings.reasons["gyro_unit"], log.findings.notices) == ("By the heading.", [])


def test_columns_in_the_order_z_y_x(tmp_path):
    assert_finds_the_steps(analysed(tmp_path, dict(reversed(columns().items()))))


@pytest.mark.parametrize(
    "form",
    [
        "t={} ax={} ay={} az={} gx={} gy={} gz={} tof={}",
        "{}, accel, {}, {}, {}, gyro, {}, {}, {}, range: {}",
    ],
)
def test_a_serial_dump_names_its_values_on_each_line(tmp_path, form):
    rows = np.column_stack(list(columns().values())).round(4)
    assert_finds_the_steps(analysed(tmp_path, "\n".join(form.format(*row) for row in rows)))


@pytest.mark.parametrize(
    ("turned", "axes"),
    [
        ({"x": "+y", "y": "-x", "z": "+z"}, ("+x", "+y", "+z")),
        ({"x": "+y", "y": "+x", "z": "-z"}, ("+x", "-y", "-z")),
        ({"x": "+x", "y": "+z", "z": "-y"}, ("-z", "-x", "+y")),
        ({"x": "+z", "y": "+y", "z": "-x"}, ("+y", "+z", "+x")),
    ],
)
def test_gravity_may_lie_on_any_axis(tmp_path, turned, axes):
    table = columns()
    table |= {
        f"{sensor}{axis}": float(f"{old[0]}1") * table[f"{sensor}{old[1]}"]
        for sensor in "ag"
        for axis, old in turned.items()
    }
    assert_finds_the_steps(analysed(tmp_path, table))
    assert read_log([saved(tmp_path, csv(table))]).axes == axes


def test_a_phone_in_a_leaning_holder(tmp_path):
    table, (sine, cosine) = columns(), (0.5, 0.75**0.5)
    for sensor in "ag":
        y, z = table[f"{sensor}y"], table[f"{sensor}z"]
        table |= {f"{sensor}y": cosine * y + sine * z, f"{sensor}z": cosine * z - sine * y}
    motion = read_log([saved(tmp_path, csv(table))]).motion
    assert motion.up_m_s2.mean() == pytest.approx(9.81, abs=0.03)
    assert motion.pitch_rate_rad_s == pytest.approx(run().motion.pitch_rate_rad_s, abs=1e-3)


def test_the_distance_sensor_shows_a_sensor_that_faces_backwards(tmp_path):
    table = columns()
    table |= {name: -table[name] for name in ("ax", "ay", "gx", "gy")}
    outcome = analysed(tmp_path, table)
    assert_finds_the_steps(outcome)
    assert outcome.inferred["mounted_backwards"] is True
    told = analysed(tmp_path, table, mounted_backwards=False)
    assert [row["direction"] for row in told.rows] == ["down", "up"]


def test_a_pitch_rate_that_is_positive_nose_up_with_x_forward(tmp_path):
    table = columns()
    del table["distance"]
    table |= {"ax": table["ay"], "ay": -table["ax"], "gx": table["gy"], "gy": table["gx"]}
    outcome = analysed(tmp_path, table, gyro_unit="deg/s")
    assert_finds_the_steps(outcome)
    assert "mirrored_gyro" in [notice.code for notice in outcome.warnings]


def test_the_wheels_show_a_sensor_that_faces_backwards(tmp_path):
    stopping = run(legs=((4, 0.5, 2), (13, 0.8, 2), (22, 0.6, 2), (26, 0.8)))
    table = columns(stopping)
    table |= {name: -table[name] for name in ("ax", "ay", "gx", "gy")}
    assert_finds_the_steps(
        analysed(tmp_path, table, mounted_backwards=True), stopping, heights=False
    )
    outcome = analysed(tmp_path, table | {"wheel speed (m/s)": stopping.motion.speed_m_s})
    assert_finds_the_steps(outcome, stopping)


@pytest.mark.parametrize(
    ("per_g", "per_deg_s", "units"),
    [
        (1, np.pi / 180, ("g", "rad/s")),
        (8192, 65.5, ("counts_4g", "counts_500")),
        (2048, 16.4, ("counts_16g", "counts_2000")),
    ],
)
def test_units_follow_from_gravity_and_tilt(tmp_path, per_g, per_deg_s, units):
    table, digits = columns(), 0 if per_g > 1 else 5
    table |= {f"a{axis}": (table[f"a{axis}"] / 9.80665 * per_g).round(digits) for axis in "xyz"}
    table |= {f"g{axis}": (table[f"g{axis}"] * per_deg_s).round(digits) for axis in "xyz"}
    outcome = analysed(tmp_path, table)
    assert (outcome.inferred["accel_unit"], outcome.inferred["gyro_unit"]) == units
    assert_finds_the_steps(outcome)


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ({"accel_unit": "g"}, "wrong_accel_unit"),
        ({"gyro_unit": "rad/s"}, "wrong_gyro_unit"),
        ({"pitch_axis": "z"}, "pitch_axis_upright"),
        ({"tof_column": "height"}, "no_such_column"),
    ],
)
def test_a_setting_that_cannot_be_true_is_refused(tmp_path, setting, code):
    with pytest.raises(Refusal) as raised:
        analysed(tmp_path, columns(), **setting)
    assert raised.value.code == code


def test_what_physics_leaves_open_is_asked(tmp_path):
    table = columns()
    with pytest.raises(NeedsAnswer) as raised:
        analysed(tmp_path, table | {"gy": table["gx"]})
    assert (raised.value.setting, raised.value.choices) == ("pitch_axis", ["x", "y"])
    with pytest.raises(NeedsAnswer) as raised:
        analysed(tmp_path, table | {"distance": np.minimum(table["distance"] / 6, 90)})
    assert (raised.value.setting, raised.value.choices) == ("tof_unit", ["mm", "cm"])


def test_a_log_with_no_headings_is_read_once_its_columns_are_named(tmp_path):
    text, answers = csv(columns(), include_header=False), {"tof_column": "8"}
    for setting, answer in {
        "gyro_columns": "5,6,7",
        "accel_columns": "2,3,4",
        "rate_hz": 60,
    }.items():
        with pytest.raises(NeedsAnswer) as raised:
            analysed(tmp_path, text, **answers)
        assert raised.value.setting == setting
        answers[setting] = answer
    assert_finds_the_steps(analysed(tmp_path, text, **answers))


def test_the_distance_sensor_s_faults_are_no_readings(tmp_path):
    table = columns() | {"status": np.zeros(len(run().motion))}
    table["distance"][[100, 200]], table["status"][300] = (-1, 8190), 4
    tof_m = read_log([saved(tmp_path, csv(table))]).motion.tof_m
    assert np.isnan(tof_m[[100, 200, 300]]).all()
    assert np.nanmedian(tof_m) == pytest.approx(np.nanmedian(run().motion.tof_m))


def test_a_distance_that_only_grows_is_the_odometer(tmp_path):
    table = columns()
    del table["distance"]
    log = read_log([saved(tmp_path, csv(table | {"Distance (m)": run().along_m}))])
    assert log.motion.tof_m is None
    assert np.median(log.motion.speed_m_s) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    "names",
    [
        ("layer not changed", "Layer Up", "layer_down"),
        ("", "UP", "DOWN"),
        ("0", "1", "-1"),
        ("0", "1", "2"),
        ("0", "2", "1"),
        ("3", "1", "2"),
    ],
)
def test_the_label_column(tmp_path, names):
    true = run().motion.labels
    table = columns() | {"label": np.array(names)[true]}
    assert (read_log([saved(tmp_path, csv(table))]).motion.labels == true).all()


def test_strange_labels_do_not_stop_the_analysis(tmp_path):
    outcome = analysed(
        tmp_path, columns() | {"label": np.array(["a", "b", "c"])[run().motion.labels]}
    )
    assert_finds_the_steps(outcome)
    assert "labels_not_understood" in codes(outcome)


def phyphox_tables():
    table, each_second = columns(), np.arange(0.4, 52)
    time, (lon, lat) = {"Time (s)": table["time"]}, fixes(each_second)
    return {
        "Linear Acceleration": time
        | {f"Linear Acceleration {a} (m/s^2)": table["ax"] for a in "xyz"},
        "Accelerometer": time | {f"Acceleration {a} (m/s^2)": table[f"a{a}"] for a in "xyz"},
        "Gyroscope": time | {f"Gyroscope {a} (rad/s)": np.radians(table[f"g{a}"]) for a in "xyz"},
        "Location": {"Time (s)": each_second, "Latitude (°)": lat, "Longitude (°)": lon}
        | {"Height (m)": lat * 0 + 20, "Velocity (m/s)": lat * 0 + 0.5},
    }


def test_a_phyphox_zip(tmp_path):
    members = {f"{name}.csv": csv(table) for name, table in phyphox_tables().items()}
    members["meta/time.csv"] = (
        '"event","experiment time","system time","system time text"\n'
        f'"START",0.0E0,{START.timestamp()},"2026-05-13 15:30:00.000 UTC+03:00"\n'
    )
    members["meta/device.csv"] = '"property","value"\n"version","1.1"\n'
    files = [saved(tmp_path, zipped(members), "run.zip")]
    assert recognise(files).method == "survey"
    assert read_log(files).start_s == START.timestamp()
    outcome = SPEC.run(files, RIG)
    assert_finds_the_steps(outcome)
    assert outcome.rows[0]["latitude"] == pytest.approx(
        fixes([run().steps[0].time_s])[1][0], abs=1e-5
    )


def test_a_phyphox_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "run.xlsx") as book:
        for name, table in list(phyphox_tables().items())[1:]:
            sheet = book.add_worksheet(name)
            for column, (heading, values) in enumerate(table.items()):
                sheet.write_column(0, column, [heading, *values])
    assert_finds_the_steps(analysed(tmp_path, (tmp_path / "run.xlsx").read_bytes()))


@pytest.mark.parametrize(("platform", "sign"), [("android", 1), ("ios", -1)])
def test_a_sensor_logger_zip_with_gravity_apart(tmp_path, platform, sign):
    table = columns()
    time = {"time": (1e9 * (START.timestamp() + table["time"])).astype(int)}
    gravity = {axis: table["az"] * 0 + 9.81 * (axis == "z") for axis in "zyx"}
    members = {
        "Accelerometer.csv": csv(time | {a: sign * (table[f"a{a}"] - gravity[a]) for a in "zyx"}),
        "Gravity.csv": csv(time | {a: sign * gravity[a] for a in "zyx"}),
        "Gyroscope.csv": csv(time | {a: np.radians(table[f"g{a}"]) for a in "zyx"}),
        "Annotation.csv": "",
        "Metadata.csv": f"version,device name,platform\n3,phone,{platform}\n",
    }
    assert_finds_the_steps(analysed(tmp_path, zipped(members), speed_m_s=0.5))
    del members["Gravity.csv"]
    with pytest.raises(Refusal, match="TotalAcceleration or Gravity"):
        analysed(tmp_path, zipped(members))


@pytest.mark.parametrize(
    "members",
    [
        {f"{number}.csv": "a" for number in range(bundle.ZIP_LIMITS.members + 1)},
        {"Gyroscope.csv": bytes(20_000_000)},
    ],
    ids=["members", "expansion"],
)
def test_a_zip_past_the_limits_is_refused(tmp_path, members):
    with pytest.raises(Refusal, match="past the limits for a zip"):
        analysed(tmp_path, zipped(members))


def test_two_logs_are_not_one_survey(tmp_path):
    with pytest.raises(Refusal, match="two surveys"):
        analysed(tmp_path, columns(), saved(tmp_path, csv(columns()), "other.csv"))
