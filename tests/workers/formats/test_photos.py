import io
import struct
from datetime import datetime

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.outside_data import outside
from tests.workers.texture.photoset.sets import exif_of, saved
from workers.contract import InputFile
from workers.formats import photos
from workers.formats.photos import read_facts, read_photo, thumbnail_jpeg
from workers.refusals import CannotRead

NOISE = Image.fromarray(np.random.default_rng(0).integers(256, size=(120, 160, 3), dtype="uint8"))


def real(name):
    return InputFile.at(outside(f"exif/{name}"))


def code_of(file):
    with pytest.raises(CannotRead, match=file.name) as raised:
        read_photo(file)
    return raised.value.code


@pytest.mark.parametrize(
    ("name", "position"),
    [("IMG_5195.HEIC", (39.051344, -94.288772)), ("DSCN0010.jpg", (43.467448, 11.885127))],
)
def test_real_positions(name, position):
    facts = read_facts(real(name))
    assert (facts.latitude, facts.longitude) == pytest.approx(position, abs=1e-6)


def test_a_real_heic_is_turned_once_and_names_its_camera():
    file = real("iphone_13_pro_max.HEIC")
    facts = read_facts(file)
    assert (facts.width_px, facts.height_px) == (3024, 4032)
    assert (facts.camera, facts.focal_35mm) == ("Apple iPhone 13 Pro Max", 26)
    assert facts.taken_at.tzinfo
    assert read_photo(file, 400).shape == (400, 300, 3)


def test_a_real_turned_jpeg_is_like_its_upright_twin():
    upright, turned = (read_photo(real(f"landscape_{n}.jpg"), 100, grey=True) for n in (1, 6))
    assert np.corrcoef(upright.ravel(), turned.ravel())[0, 1] > 0.95
    assert read_facts(real("landscape_6.jpg")).width_px == 600


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic"])
def test_each_format_is_turned_upright_and_dated(tmp_path, suffix):
    lying = Image.new("RGB", (160, 120))
    lying.paste("white", (0, 0, 40, 120))
    (file,) = saved(tmp_path, [lying], suffix, exif_of("2026:05:04 10:00:09", orientation=6))
    pixels, facts = read_photo(file, grey=True), read_facts(file)
    assert pixels.shape == (facts.height_px, facts.width_px) == (160, 120)
    assert pixels[:35].min() > 200 > 50 > pixels[45:].max()
    assert facts.taken_at == datetime(2026, 5, 4, 10, 0, 9)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_as_pillow_turns_it(tmp_path, orientation):
    (file,) = saved(tmp_path, [NOISE], "png", exif_of(orientation=orientation))
    with Image.open(file.path) as image:
        assert np.array_equal(read_photo(file), ImageOps.exif_transpose(image))


def test_a_tag_of_the_wrong_type_does_not_stop_a_photo(tmp_path):
    turned = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 4, b"big")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + turned + resolution_as_text + bytes(4)
    NOISE.save(tmp_path / "photo.jpg", exif=exif)
    assert read_photo(InputFile.at(tmp_path / "photo.jpg")).shape == (160, 120, 3)


@pytest.mark.parametrize("mode", ["I;16", "P", "RGBA", "LA"])
def test_every_kind_of_png_keeps_its_grey(tmp_path, mode):
    image = Image.new(mode, (9, 9), 102 * 257) if mode == "I;16" else Image.new("L", (9, 9), 102)
    (file,) = saved(tmp_path, [image.convert(mode)], "png")
    assert (read_photo(file) == 102).all()


def test_an_unset_clock_and_a_fix_of_zeros_are_unknown(tmp_path):
    (file,) = saved(tmp_path, [NOISE], exif=exif_of("0000:00:00 00:00:00", position=(0, 0)))
    assert read_facts(file).when_and_where() == {}


def test_a_thumbnail_is_small_and_has_no_position():
    thumbnail = Image.open(io.BytesIO(thumbnail_jpeg(real("DSCN0010.jpg"), 200)))
    assert thumbnail.size == (200, 150)
    assert not thumbnail.getexif()


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic"])
@pytest.mark.parametrize("share", [0.005, 0.5, 0.95])
def test_a_cut_file_is_refused(tmp_path, suffix, share):
    (file,) = saved(tmp_path, [NOISE], suffix)
    content = file.path.read_bytes()
    file.path.write_bytes(content[: round(share * len(content))])
    assert code_of(file) == "damaged_photo"


def test_another_kind_of_picture_is_refused(tmp_path):
    NOISE.save(tmp_path / "photo.jpg", "GIF")
    assert code_of(InputFile.at(tmp_path / "photo.jpg")) == "not_a_photo"


def test_too_many_pixels_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "MOST_PIXELS", 160 * 120 - 1)
    assert code_of(saved(tmp_path, [NOISE])[0]) == "photo_too_large"
