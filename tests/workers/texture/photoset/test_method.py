import io
import json

import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter

from tests.workers.texture.photoset import sets, shooting
from tests.workers.texture.photoset.sets import exif_of, photos, saved
from workers.methods import recognise
from workers.refusals import Refusal
from workers.texture.photoset.spec import SPEC

X_MM, Y_MM = np.meshgrid((np.arange(660) - 329.5) * 0.2, (np.arange(460) - 229.5) * 0.2)


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return SPEC.run(saved(tmp_path_factory.mktemp("set"), photos()))


def blurred(image, sigma_px=2):
    return image.filter(ImageFilter.GaussianBlur(sigma_px))


def grainy(image, sd):
    noise = np.random.default_rng(sum(image.tobytes()[:999])).normal(0, sd, image.size[::-1])
    return Image.fromarray((image + noise).clip(0, 255).astype(np.uint8))


def refusal_of(files):
    with pytest.raises(Refusal) as raised:
        SPEC.run(files)
    return raised.value


def test_waves_give_their_amplitude_as_mpd(outcome):
    assert outcome.values["mpd_mm"] == pytest.approx(1, abs=0.05)
    assert outcome.values["mtd_mm"] == pytest.approx(0.2 + 0.8 * 1, abs=0.04)
    assert outcome.values["sq_mm"] == pytest.approx(0.5**0.5, abs=0.03)
    assert outcome.values["views_used"] == 5
    assert outcome.values["matched_pct"] > 99
    assert outcome.basis == "measured"
    json.dumps(outcome.values, allow_nan=False)


def test_the_training_pair_has_each_height_and_pixel_in_its_true_place(outcome):
    pair = np.load(io.BytesIO(outcome.artefacts["pair.npz"]()), allow_pickle=False)
    assert pair["spacing_mm"] == 0.2
    assert pair["photo"].shape == (460, 660, 3)
    errors_mm = pair["heights_mm"] - sets.waves_mm(X_MM, 1)
    errors_mm -= np.polyval(np.polyfit(X_MM[0], errors_mm.mean(axis=0), 1), X_MM)
    by_square_mm = cv2.blur(errors_mm, (5, 5)).std()
    assert by_square_mm < 0.06
    assert 0.5 < outcome.values["height_uncertainty_mm"] / by_square_mm < 2
    painted = shooting.looked_up(sets.speckle(0), X_MM, Y_MM, sets.SPECKLE_PX_PER_MM)
    assert np.corrcoef(pair["photo"][..., 0].ravel(), painted.ravel())[0, 1] > 0.85
    assert Image.open(io.BytesIO(outcome.artefacts["orthophoto.jpg"]())).size == (1320, 920)


def test_a_measured_scale_bar_scales_the_depth(tmp_path):
    values = SPEC.run(saved(tmp_path, photos()[:3]), {"scale_bar_mm": 180}).values
    assert values["sq_mm"] == pytest.approx(0.9 * 0.5**0.5, abs=0.03)


def test_heic_png_and_turned_photos_make_one_set(tmp_path):
    above, left, right, back, front = photos()
    files = [
        *saved(tmp_path, [above], "heic"),
        *saved(tmp_path, [left.rotate(90, expand=True)], "png"),
        *saved(tmp_path, [right], exif=exif_of(orientation=6), first=3),
        *saved(tmp_path, [back.rotate(180), front.resize((1400, 1050), Image.BICUBIC)], first=4),
    ]
    values = SPEC.run(files).values
    assert values["views_used"] == 5
    assert values["mpd_mm"] == pytest.approx(1, abs=0.05)


def test_bad_photos_are_left_out_by_name(tmp_path):
    good, rng = photos(), np.random.default_rng(3)
    flapping = sets.photograph(
        sets.shots(8)[5], rng, sheet_mm=lambda x, y: 2 + 9 * (y / 73) ** 2 * (x > 0) * (x / 93)
    )
    bad = [blurred(good[4]), Image.new("L", (1200, 900), 90), good[1], flapping, good[4]]
    files = saved(tmp_path, [*good[:4], *bad])
    files[8].path.write_bytes(files[8].path.read_bytes()[:30_000])
    outcome = SPEC.run(files)
    assert sorted(w.message for w in outcome.warnings if w.code == "photo_left_out") == [
        "IMG_5.jpg is blurred, so it was left out.",
        "IMG_6.jpg does not show the frame, so it was left out.",
        "IMG_7.jpg was taken from the same place as another, so it was left out.",
        "IMG_8.jpg shows the frame bent or zoomed differently from the rest, so it was left out.",
        "IMG_9.jpg is damaged, so it was left out.",
    ]
    assert outcome.values["views_used"] == 4
    assert outcome.values["mpd_mm"] == pytest.approx(1, abs=0.05)


def test_a_photo_with_its_window_half_hidden_is_left_out(tmp_path):
    hidden = photos()[4].copy()
    hidden.paste(photos(spot=1)[4].crop((0, 0, 630, 900)))
    outcome = SPEC.run(saved(tmp_path, [*photos()[:4], hidden]))
    assert "IMG_5.jpg does not match" in outcome.warnings[0].message
    assert outcome.values["mpd_mm"] == pytest.approx(1, abs=0.05)


def test_an_untilted_phone_needs_its_focal_length_from_exif(tmp_path):
    untilted = photos(3, step_mm=40, aim=0)
    assert refusal_of(saved(tmp_path, untilted)).code == "not_tilted"
    focal_35mm = round(sets.LENS.focal * 43.27 * 0.8)
    outcome = SPEC.run(saved(tmp_path, untilted, exif=exif_of(focal_35mm=focal_35mm)))
    assert outcome.warnings[0].code == "little_tilt"
    assert outcome.values["mpd_mm"] == pytest.approx(1, abs=0.1)


REFUSED = {
    "two photos": (lambda: photos()[:2], "too_few_photos", "Take five"),
    "ten photos": (lambda: photos() * 2, "too_many_photos", "set of their own"),
    "soft": (lambda: map(blurred, photos()), "blurred", "focus"),
    "smeared": (lambda: (blurred(p, 14) for p in photos()), "blurred", "focus"),
    "no frame": (lambda: (p.crop((400, 320, 800, 580)) for p in photos()), "no_frame", "Print"),
    "cut off": (lambda: (p.crop((0, 0, 800, 900)) for p in photos()), "window_cut_off", "higher"),
    "small": (lambda: (p.reduce(2) for p in photos()), "too_coarse", "original photos"),
    "window not cut out": (lambda: photos(3, spot=None), "not_pavement", "Cut the window out"),
    "a picture of pavement": (lambda: photos(3, amplitude_mm=0), "not_pavement", "flat"),
    "one viewpoint": (lambda: photos(3, step_mm=6), "one_viewpoint", "Move the phone"),
    "noisy and close together": (
        lambda: (grainy(p, 5) for p in photos(3, step_mm=30)),
        "heights_uncertain",
        "8 cm apart",
    ),
    "one photo thrice": (lambda: photos()[:1] * 3, "one_viewpoint", "Move the phone"),
    "two spots": (
        lambda: photos()[:3] + photos(spot=1)[3:],
        "mixed_spots",
        "IMG_3.jpg; IMG_4.jpg, IMG_5.jpg",
    ),
    "a stray": (lambda: photos()[:4] + photos(spot=1)[4:], "mixed_spots", "; IMG_5.jpg"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_set_that_cannot_be_judged_is_told_what_to_do(tmp_path, case):
    images, code, advice = REFUSED[case]
    refusal = refusal_of(saved(tmp_path, images()))
    assert refusal.code == code
    assert advice in refusal.message


def test_a_file_of_another_kind_is_named(tmp_path):
    files = saved(tmp_path, photos())
    files[2].path.write_text("x,y,z\n1,2,3\n")
    assert SPEC.recognise(files) is None
    assert "IMG_3.jpg is not a JPEG" in refusal_of(files).message


def test_three_photos_are_recognised_with_the_first_time_and_the_best_fix(tmp_path):
    stated = [
        exif_of("2026:05:04 10:00:09", position=(60.1, 24.1), accuracy_m=30),
        exif_of("2026:05:04 10:00:01"),
        exif_of("2026:05:04 10:00:05", position=(60.25, 24.5), accuracy_m=4),
    ]
    files = [saved(tmp_path, photos()[:1], exif=e, first=n)[0] for n, e in enumerate(stated)]
    files[0].path.write_bytes(files[0].path.read_bytes()[:40])
    assert SPEC.recognise(files[:2]) is None
    found = recognise(files)
    assert found.method == "photoset"
    assert found.facts == {
        "date": "2026-05-04",
        "taken_at": "2026-05-04T10:00:01",
        "latitude": 60.25,
        "longitude": 24.5,
        "accuracy_m": 4,
    }
