import numpy as np
import pytest
import torch
from safetensors.torch import load, save_file

from tests.workers.texture.photo.pictures import specimen
from workers.contract import InputFile
from workers.learning.model import read_model
from workers.learning.training import load_model
from workers.learning.weights import WEIGHTS_NAME
from workers.texture.photo.grid import PITCH_MM, on_grid, peak_depth_mm, relative_light
from workers.texture.photo.imagenet import imagenet_start
from workers.texture.photo.networks.layers import sobel_edges
from workers.texture.photo.networks.paper import DilatedResNet101
from workers.texture.photo.networks.texture import TextureNetwork, berhu, network_of
from workers.texture.photo.prediction import predict_heights_mm
from workers.texture.photo.scoring import height_errors
from workers.texture.photo.spec import LEARNER, TrainingSettings

# ResNet-101's published count, less its classifier of 2048 × 1000 weights and 1000 biases.
RESNET_101_PARAMETERS = 44_549_160 - 2_049_000


def test_the_encoder_is_a_resnet_101_that_stops_at_a_sixteenth():
    with torch.device("meta"):
        encoder = DilatedResNet101()
        scales = encoder(torch.empty(2, 3, 144, 208))
    assert sum(each.numel() for each in encoder.parameters()) == RESNET_101_PARAMETERS
    sizes = [tuple(each.shape[1:]) for each in scales]
    assert sizes == [(256, 36, 52), (512, 18, 26), (1024, 9, 13), (2048, 9, 13)]


@pytest.mark.parametrize("network", ["compact", "paper"])
@pytest.mark.parametrize(("fusion", "refinement"), [(True, True), (True, False), (False, True)])
def test_every_variant_gives_a_height_for_each_pixel(network, fusion, refinement):
    settings = TrainingSettings(network=network, fusion=fusion, refinement=refinement)
    with torch.device("meta"):
        relief, summary = TextureNetwork(settings).body(torch.empty(2, 1, 96, 96))
    assert relief.shape == (2, 1, 96, 96)
    assert len(summary) == 2


def test_imagenet_weights_become_the_encoder_of_a_starting_model(tmp_path):
    weights = DilatedResNet101().state_dict() | {"fc.bias": torch.zeros(1000)}
    save_file(weights, tmp_path / "resnet.safetensors")
    (tmp_path / "start").write_bytes(imagenet_start(tmp_path / "resnet.safetensors"))
    start = load(read_model(InputFile.at(tmp_path / "start"), "photo").files[WEIGHTS_NAME])
    name = "layer3.22.conv2.weight"
    assert start[f"body.encoder.{name}"].equal(weights[name])


def test_berhu_is_absolute_below_the_knee_and_quadratic_above():
    losses = berhu(torch.tensor([0.5, -1.0, 3.0, -5.0]))
    assert losses.tolist() == pytest.approx([0.5, 1, (9 + 1) / 2, (25 + 1) / 2])


def test_sobel_edges_of_a_ramp():
    ramp = 3 * torch.arange(8.0) + 4 * torch.arange(8.0)[:, None]
    assert sobel_edges(ramp[None, None])[0, :, 4, 4].tolist() == pytest.approx([6, 8, 10])


def test_a_quarter_turn_of_the_photo_turns_the_heights():
    network = network_of(load_model(LEARNER))
    light = relative_light(on_grid(specimen().photo, specimen().mm_per_px))[:131, :202]
    heights_mm, turned_mm = (predict_heights_mm(network, each) for each in (light, np.rot90(light)))
    assert turned_mm == pytest.approx(np.rot90(heights_mm), abs=0.02)


def test_the_depth_of_long_waves_is_their_amplitude():
    wave = np.cos(2 * np.pi * np.arange(200) * PITCH_MM / 25)
    assert peak_depth_mm(1.5 * np.add.outer(wave, wave)) == pytest.approx(1.5, rel=0.02)


def test_height_errors_use_depth_below_a_datum_over_the_peak():
    """The true depths are 1 and 3 mm, and the predicted ones 1.5 and 2.5 mm."""
    errors = height_errors(np.array([7.5, 6.5, 99]), np.array([1, -1, np.nan]))
    expected = {"rmse_mm": 0.5, "mae_mm": 0.5, "rel": (0.5 / 1 + 0.5 / 3) / 2}
    assert errors == pytest.approx(expected | {"delta1": 0.5, "delta2": 1, "delta3": 1})
