import itertools
from functools import partial

import cv2
import numpy as np
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from roadqa.cli.bench.cabinet import CHECK_LIMIT_S, Cabinet
from roadqa.cli.bench.camera import Camera
from roadqa.cli.bench.lights import GpioLights, RoomLight, SerialLights
from roadqa.cli.bench.outbox import Outbox
from roadqa.cli.bench.stages import Order, Station, checked
from roadqa.cli.sending.connection import Connection
from tests.cli.bench.hardware import LIGHTS, Controller, Webcam, tray
from tests.fixtures.server import wait_until
from workers.coating.learning.spec import LEARNER
from workers.learning.training import load_model
from workers.refusals import Refusal

PINS = ["5", "6", "13", "19"]


@pytest.fixture
def lit_pin(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    pins = [Device.pin_factory.pin(pin) for pin in PINS]
    return lambda: sum(number for number, pin in enumerate(pins, 1) if pin.state)


@pytest.fixture
def controller():
    board = Controller()
    yield board
    board.unplug()


@pytest.fixture
def cabinet_with(monkeypatch):
    def cabinet(lights, webcam):
        monkeypatch.setattr(cv2, "VideoCapture", lambda source: webcam)
        return Cabinet(Camera(0), lights, check_limit_s=1.2)

    return cabinet


@pytest.fixture
def tested(tmp_path):
    def run(cabinet, **order):
        outbox = Outbox(tmp_path, partial(Connection, "http://127.0.0.1", "unused", 1))
        station = Station(cabinet, outbox, load_model(LEARNER), {})
        station.start(Order(**order))
        wait_until(lambda: station.screen.stage == "results")
        return station

    return run


def figure(station, label):
    return next(it["text"] for it in station.screen.figures if it["label"] == label)


def test_each_frame_is_its_light_s_own_with_the_exposure_held(cabinet_with, lit_pin):
    webcam = Webcam(lit_pin)
    cabinet = cabinet_with(GpioLights(PINS), webcam)
    cabinet.check(print)
    shoot = cabinet.shoot(print)
    assert np.array_equal(shoot.frames, tray().frames)
    assert (shoot.warnings, webcam.controls[cv2.CAP_PROP_AUTO_WB], lit_pin()) == ([], 0, 0)


def test_on_mock_pins_a_tray_gets_its_result_and_is_queued(cabinet_with, lit_pin, tested):
    station = tested(cabinet_with(GpioLights(PINS), Webcam(lit_pin)), name="../A 1")
    assert figure(station, "Stones") == str(tray().stone_count)
    coverage_pct = float(figure(station, "Coverage").removesuffix("%"))
    assert coverage_pct == pytest.approx(tray().coverage_pct, abs=5)
    (queued,) = station.outbox.waiting
    assert min(path.name for path in queued.iterdir()) == "A 1 light 01.jpg"


def test_a_serial_controller_does_as_well(cabinet_with, controller, tested):
    lights = SerialLights(controller.device, LIGHTS)
    station = tested(cabinet_with(lights, Webcam(lambda: controller.lit)), segmenter="thresholds")
    assert figure(station, "Stones") == str(tray().stone_count)
    assert '"thresholds"' in (station.outbox.waiting[0] / "test.json").read_text()
    lights.close()


def test_a_webcam_alone_takes_one_photo(cabinet_with, tested):
    station = tested(cabinet_with(RoomLight(), Webcam(lambda: 1)))
    assert len(list(station.outbox.waiting[0].glob("*.jpg"))) == 1
    assert [it["label"] for it in station.screen.figures] == ["Coverage", "Stones"]


def test_a_dead_light_is_named_and_nothing_is_queued(cabinet_with, lit_pin, tested):
    webcam = Webcam(lambda: 0 if lit_pin() == 3 else lit_pin())
    station = tested(cabinet_with(GpioLights(PINS), webcam))
    assert station.screen.error.startswith("Light 3 did not come on")
    assert (station.outbox.waiting, lit_pin()) == ([], 0)


def test_a_missing_camera_ends_at_the_limit(tested, tmp_path):
    station = tested(Cabinet(Camera(str(tmp_path / "video9")), RoomLight(), check_limit_s=0.6))
    assert "gives no picture" in station.screen.error
    assert CHECK_LIMIT_S == 15


def test_a_camera_that_is_plugged_in_during_the_check_is_found(cabinet_with):
    tries, notes = itertools.count(), []
    cabinet = cabinet_with(RoomLight(), Webcam(lambda: 1, lambda: next(tries) > 0))
    cabinet.check_limit_s = 60
    cabinet.check(notes.append)
    assert len(notes) == 1


@pytest.mark.parametrize(
    ("device", "cause"), [("absent", "cannot be opened"), ("", "NO SUCH LIGHT")]
)
def test_a_faulty_controller_is_named(cabinet_with, controller, tested, tmp_path, device, cause):
    lights = SerialLights(str(tmp_path / device) if device else controller.device, LIGHTS + 1)
    assert cause in tested(cabinet_with(lights, Webcam(lambda: 1))).screen.error
    lights.close()


def test_blind_entry_keeps_the_figures_off_the_screen(cabinet_with, tested, tmp_path):
    (tmp_path / "blind").touch()
    station = tested(cabinet_with(RoomLight(), Webcam(lambda: 1)))
    assert (station.screen.figures, station.overlay, len(station.outbox.waiting)) == ([], b"", 1)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"opertor": "A"}, "--set knows no 'opertor'"),
        ({"purpose": "routine"}, "purpose: Input should be"),
        ({"segmenter": "best"}, "segmenter: Input should be"),
    ],
)
def test_a_wrong_setting_is_named_before_any_test(given, cause):
    with pytest.raises(Refusal, match=cause):
        checked(given)


def test_sound_settings_and_details_pass():
    given = {"purpose": "control", "segmenter": "unet"}
    assert checked(given | {"mix": ""}) == given
