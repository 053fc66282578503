import io
import zipfile

import pytest

from roadqa.drives.examples import TRAINABLE
from roadqa.projects.access import Access
from roadqa.projects.creation import create_project
from roadqa.results.submitting import submit
from roadqa.training.choosing import freeze, offers_for
from tests.drives import roads
from tests.fixtures.people import api_as, make_user, signed_in


def zipped(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, b"anything")
    return content.getvalue()


def status_of(user, upload):
    address = f"/api/v1/projects/{upload.project_id}/uploads/{upload.pk}/file"
    return api_as(user).get(address).status_code


def test_a_viewer_gets_every_result_and_no_sound(driver, viewer, site):
    drive = driver.send(roads.pair())
    test, (sound, track) = drive.tests.get(), drive.files.all()
    analysis = f"/api/v1/projects/{site.project_id}/tests/{test.pk}/analyses/{test.analysis_id}"
    for name in drive.result["artefacts"]:
        for address in (f"{driver.address}{drive.pk}/files/{name}", f"{analysis}/{name}"):
            assert driver.api.get(address).status_code == 200
            assert api_as(viewer).get(address).status_code == (403 if "mp3" in name else 200)
    assert [status_of(viewer, it.upload) for it in (sound, track)] == [403, 200]
    assert status_of(driver.user, sound.upload) == 200
    page = signed_in(viewer).get(f"{driver.pages}{drive.pk}/").text
    assert f"uploads/{sound.upload_id}/file" not in page
    assert f"uploads/{track.upload_id}/file" in page


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("notes.txt", b"RIFF\0\0\0\0WAVEfmt ", 403),
        ("DAMAGED.WAV", b"\0" * 99, 403),
        ("memo", b"#!AMR\n", 403),
        ("phone.zip", zipped("Microphone.m4a"), 403),
        ("phone.zip", zipped("Gyroscope.csv"), 200),
    ],
    ids=["misnamed", "damaged", "unread kind", "zipped", "zip with no sound"],
)
def test_sound_is_withheld_before_anything_has_read_it(driver, viewer, name, content, status):
    assert status_of(viewer, driver.upload(name, content)) == status


def test_what_was_refused_as_a_drive_is_withheld(driver, viewer):
    upload = driver.upload("take.bin", b"\1\2" * 99)
    drive, _ = submit(driver.project, driver.user, [(upload, upload.name)], method="drive")
    assert (drive := driver.ended(drive)).job.state == "failed"
    assert status_of(viewer, upload) == 403
    assert "take.bin" in driver.browser.get(f"{driver.pages}{drive.pk}/").text


def test_a_viewer_gets_no_sound_through_a_data_set_of_their_own_project(driver, project, site):
    driver.label(driver.send(roads.pair()), driver.add_class("Asphalt"), section=1)
    colleague = make_user("colleague", project.organisation)
    project.roles.create(user=colleague, role="viewer")
    own = Access(colleague, create_project(project.organisation, colleague, name="Own"))
    data_set = freeze(own, TRAINABLE, offers_for(own, TRAINABLE))
    address = f"/api/v1/projects/{own.project.pk}/models/drive/data-sets/{data_set.pk}/file/"
    assert api_as(colleague).get(address).status_code == 403
    project.roles.filter(user=colleague).update(role="technician")
    assert api_as(colleague).get(address).status_code == 200


def test_the_listening_copy_comes_in_ranges(driver):
    address = f"{driver.address}{driver.send({'a.wav': roads.sound(0)}).pk}/files/listening.mp3"
    whole = b"".join(driver.api.get(address).streaming_content)
    for asked, part in {"10-19": whole[10:20], "500-": whole[500:], "-7": whole[-7:]}.items():
        answer = driver.api.get(address, headers={"Range": f"bytes={asked}"})
        assert (answer.status_code, answer.content) == (206, part)
    assert answer["Content-Range"] == f"bytes {len(whole) - 7}-{len(whole) - 1}/{len(whole)}"
    assert driver.api.get(address, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416
