import base64
from datetime import datetime, timedelta

import numpy as np
from PIL import Image

from tests.workers.texture.photoset.sets import exif_of, photos, saved
from workers.texture.photoset.grouping import PhotoSummary, group_photos, summarise
from workers.texture.photoset.likeness import SHAPE

MORNING = datetime(2026, 5, 4, 8)


def summary(number, spot=None, second=None, **known):
    """Windows of one spot share a pattern, under as much noise again."""
    if spot is not None:
        stones, noise = (
            np.random.default_rng(s).normal(0, 20, SHAPE) for s in (spot, 999 + number)
        )
        known["window"] = base64.b64encode((stones + noise).astype(np.int8).tobytes()).decode()
    taken_at = None if second is None else MORNING + timedelta(seconds=second)
    return PhotoSummary(
        name=f"IMG_{number}.jpg", taken_at=taken_at, **{"shows_frame": True} | known
    )


def names(day):
    return [[int(day[n].name[4:-4]) for n in group] for group in group_photos(day)]


def test_photos_with_no_exif_are_sorted_by_what_their_windows_show(tmp_path):
    images = [*photos(), Image.new("L", (640, 480), 99), *photos(spot=1)]
    stored = [summarise(file).model_dump_json() for file in saved(tmp_path, images)]
    day = [PhotoSummary.model_validate_json(text) for text in reversed(stored)]
    assert names(day) == [[1, 2, 3, 4, 5], [6], [7, 8, 9, 10, 11]]


def test_a_summary_carries_the_time_and_place(tmp_path):
    exif = exif_of("2026:05:04 08:00:00", position=(60.5, 24.25))
    found = summarise(saved(tmp_path, photos()[:1], exif=exif)[0])
    assert (found.taken_at, found.latitude, found.longitude) == (MORNING, 60.5, 24.25)


def test_200_shuffled_photos_with_no_pause_between_spots():
    day = [summary(number, number // 5, 6 * number) for number in range(200)]
    np.random.default_rng(0).shuffle(day)
    assert names(day) == np.arange(200).reshape(40, 5).tolist()


def test_photos_with_no_clock_and_names_in_no_order():
    day = [summary(number, number % 20) for number in range(60)]
    assert names(day) == [[spot, spot + 20, spot + 40] for spot in range(20)]


def test_two_phones_at_work_at_once():
    day = [summary(n, n % 2, n, camera="AB"[n % 2]) for n in range(8)]
    assert names(day) == [[0, 2, 4, 6], [1, 3, 5, 7]]


def test_a_spoilt_photo_joins_the_set_taken_with_it():
    day = [summary(0, 1, 0), summary(1, 1, 5), summary(2, None, 35), summary(3, 2, 40)]
    assert names(day) == [[0, 1], [2, 3]]


def test_spoilt_photos_are_grouped_by_time_and_place():
    fixes = [(0, 60), (5, 60), (10, 60.001), (15, 60.001), (200, 60.001)]
    day = [summary(n, None, s, latitude=lat, longitude=24) for n, (s, lat) in enumerate(fixes)]
    assert names(day) == [[0, 1], [2, 3], [4]]


def test_photos_with_no_frame_stay_alone():
    assert names([summary(n, None, n, shows_frame=False) for n in range(3)]) == [[0], [1], [2]]


def test_a_second_visit_is_a_set_of_its_own():
    day = [summary(n, 1, n + 7200 * (n // 3)) for n in range(6)]
    assert names(day) == [[0, 1, 2], [3, 4, 5]]


def test_too_many_photos_of_a_spot_become_repeats():
    assert [len(group) for group in names([summary(n, 1, n) for n in range(11)])] == [6, 5]
    assert group_photos([]) == []
