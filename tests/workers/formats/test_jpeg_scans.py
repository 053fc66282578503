import pytest

from tests.workers.readers.good import picture
from workers.formats.jpeg_scans import has_too_many_scans

PHOTO = picture("JPEG", progressive=True)
SCAN = PHOTO[PHOTO.rindex(b"\xff\xda") : -2]
LOOKALIKES = b"\xff\xda\x00\x02" * 500


@pytest.mark.parametrize(("more", "is_refused"), [(90, False), (91, True)])
def test_a_hundred_scans_are_the_most(more, is_refused):
    """libjpeg writes ten for a colour picture."""
    assert has_too_many_scans(PHOTO[:-2] + SCAN * more + PHOTO[-2:]) == is_refused


def test_metadata_and_a_motion_photos_film_hold_no_scans():
    segment = b"\xff\xe9" + (len(LOOKALIKES) + 2).to_bytes(2) + LOOKALIKES
    assert not has_too_many_scans(PHOTO[:2] + segment + PHOTO[2:] + LOOKALIKES)
