from django.core.files.uploadedfile import SimpleUploadedFile

from roadqa.interlab.models import Round
from tests.interlab.rounds.steps import COVERAGE, Run, ok, photo_with_exif, refusal, soon


def test_a_photo_follows_its_sample_and_goes_with_it(labs):
    run, pages = Run(labs[0], is_open=False), labs[0].pages
    photo = SimpleUploadedFile("tray.jpg", photo_with_exif())
    pages.post(run.page("photos/"), {"item": run.items[0], "photos": [photo]})
    run.outcome()
    sample, photo = (f"items/{item['id']}/" for item in ok(run.get())["items"])
    pages.post(run.page(photo), {"sample": "Tray", "sd": "0.5"})
    pages.post(
        run.page(sample), {"sample": "A", "quantity": "grade", "decimals": 1, "reading_h": 6}
    )
    shown = ok(run.get())["items"][1]
    assert [shown[name] for name in ("sample", "sd", "is_grade", "reading_h")] == [
        "Tray",
        0.5,
        True,
        6,
    ]
    pages.post(run.page(f"{sample}remove/"))
    assert "at least one sample" in refusal(run.post("open/"))
    pages.post(run.page("delete/"))
    assert not Round.objects.exists()


def test_a_plan_that_cannot_work_is_refused(labs):
    run = Run(labs[0], is_open=False)
    assert "already has" in refusal(run.post("items/", COVERAGE))
    for change, message in (
        ({"quantity": ""}, "Name the quantity"),
        ({"quantity": "stone_count"}, "Choose one of"),
        ({"sd": 0}, "sd: "),
        ({"assigned": 120}, "outside 0 to 100"),
        ({"assigned_uncertainty": 1}, "assigned value too"),
    ):
        assert message in refusal(run.post("items/", COVERAGE | {"sample": "B"} | change))
    for name, value in (
        ("time_zone", "Mars"),
        ("deadline", "2001-01-01T00:00Z"),
        ("standard", "x"),
    ):
        assert name in refusal(labs[0].api.patch(run.url(), {name: value}, "json"))


def test_moving_an_open_rounds_deadline_goes_on_record(labs):
    run = Run(labs[0])
    fields = {
        "name": "Spring round",
        "deadline": f"{soon():%Y-%m-%d}T09:30",
        "time_zone": "Asia/Tokyo",
    }
    labs[0].pages.post(run.page("edit/"), fields)
    assert ok(run.get("record/"))[-1]["text"].endswith("09:30 (Asia/Tokyo).")
