import pytest

from tests.workers.acoustics.classifier.models import trained
from tests.workers.acoustics.classifier.simulated import NAMES, drive_over, save_drives
from workers.acoustics.simulation import steady_speed


@pytest.fixture(scope="package")
def one_drive(tmp_path_factory):
    drive = drive_over(NAMES, steady_speed(60), 250, seed=1, channels=2)
    folder = tmp_path_factory.mktemp("drive")
    return save_drives(folder, [drive], rig="van", microphones={"front": 0, "rear": 1})


@pytest.fixture(scope="package")
def model(one_drive):
    return trained(one_drive, one_drive / "model.rqmodel", epochs=4)
