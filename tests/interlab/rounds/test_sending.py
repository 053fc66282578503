import io
from datetime import UTC, datetime

import pytest
import xlsxwriter
from django.utils import timezone

from roadqa.coating.procedures import PROCEDURES
from roadqa.interlab.models import Round, RoundResult
from roadqa.results.models import Measurement
from tests.coating.trays import by_eye
from tests.interlab.rounds.steps import COVERAGE, Run, ok, photo_with_exif, refusal

BOTTLE = {"procedure": PROCEDURES["rolling_bottle"].label, "reading_h": 24}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("<0.5", "is a limit"),
        ("good", "is not a number"),
        ("850", "outside 0 to 100"),
        ("1,234", "two ways"),
        ("1e-300", "too small"),
    ],
)
def test_a_bad_cell_is_named_and_what_was_typed_is_kept(labs, typed, cause):
    run = Run(labs[0])
    cells = {f"value-{run.items[0]}-1": "77.5", f"value-{run.items[0]}-2": typed}
    page = labs[1].pages.post(run.page("results/"), cells).text
    assert "A, Result 2: " in page
    assert cause in page
    assert 'value="77.5"' in page
    assert not RoundResult.objects.exists()


def test_a_blank_item_keeps_its_result_and_earlier_ones_stay_on_file(labs):
    run = Run(labs[0], COVERAGE, COVERAGE | {"sample": "B"})
    first, second = run.items
    ok(run.send(labs[1], [70, 71], [10]))
    labs[1].pages.post(run.page("results/"), {f"value-{second}-2": " 82,5 %", f"u-{second}": "4"})
    sent = {it["item"]: it["values"] for it in ok(run.get("results/", labs[1]))}
    assert sent == {first: [70, 71], second: [82.5]}
    assert RoundResult.objects.count() == 3
    labs[1].pages.post(run.page("withdraw/"))
    assert ok(run.get("results/", labs[1])) == []


def test_the_api_refuses_what_cannot_be_a_result(labs):
    run, other = Run(labs[0]), Run(labs[0])
    assert "at most 2" in refusal(run.send(labs[1], [1, 2, 3]))
    assert "valid number" in refusal(run.send(labs[1], ["nan"]))
    assert "above 0" in refusal(run.send(labs[1], [1], uncertainty=0))
    foreign = {"results": [{"item": other.items[0], "values": [1]}]}
    assert "not in this round" in refusal(run.post("results/", foreign))


def test_the_deadline_is_typed_in_its_zone_and_ends_sending(labs):
    year = timezone.now().year + 1
    fields = {"name": "Summer", "replicates": 2, "standard": "iso5725", "time_zone": "Asia/Tokyo"}
    labs[0].pages.post(labs[0].url("rounds/new/"), fields | {"deadline": f"{year}-07-01T17:00"})
    round = Round.objects.get()
    assert round.deadline == datetime(year, 7, 1, 8, tzinfo=UTC)
    assert f"{year}-07-01T17:00" in labs[0].pages.get(labs[0].url(f"rounds/{round.pk}/edit/")).text
    run = Run(labs[0])
    Round.objects.update(deadline=timezone.now())
    assert "The deadline was" in refusal(run.send(labs[1], [80]))
    ok(labs[0].api.patch(run.url(), {"deadline": f"{year}-01-01T12:00Z"}, "json"))
    ok(run.send(labs[1], [80]))


def test_only_own_like_and_trusted_tests_can_be_sent(labs):
    visual = {"sample": "A", "quantity": "visual_coverage_pct", **BOTTLE}
    run = Run(labs[0], visual, visual | {"sample": "B"})

    def tray(lab, value, **record):
        record = {"procedure": "rolling_bottle", "conditioning_h": 24} | record
        return by_eye(lab.project, lab.owner, value, **record).pk

    def send(*tests, at=0):
        return run.post("results/", {"results": [{"item": run.items[at], "tests": tests}]}, labs[1])

    good = [tray(labs[1], 70), tray(labs[1], 75.0123)]
    unfit = [tray(labs[1], 90, conditioning_h=6), tray(labs[1], 60, procedure="astm_d3625")]
    unfit += [tray(labs[2], 50), tray(labs[1], 45), tray(labs[1], 40)]
    labs[1].project.tests.filter(pk=unfit[-2]).update(review_state="returned")
    Measurement.objects.filter(test=unfit[-1]).update(basis="indicative")
    assert [it["id"] for it in ok(run.get(f"items/{run.items[0]}/tests/", labs[1]))] == good[::-1]
    assert len({refusal(send(test)) for test in (*unfit, 10**9)}) == 1
    labs[1].pages.post(run.page("results/"), {f"tests-{run.items[0]}": good})
    [sent] = ok(run.get("results/", labs[1]))
    assert (sent["values"], sent["source"], sent["basis"]) == ([70, 75], "tests", "measured")
    assert "two samples" in refusal(send(good[0], at=1))


def filled(run, *cells, separator=","):
    heading, *rows = run.get("sheet.csv").content.decode("utf-8-sig").splitlines()
    lines = [row.removesuffix(",,,") + f",{its}" for row, its in zip(rows, cells, strict=True)]
    return "\n".join([heading, *lines]).replace(",", separator).replace("~", ",")


def as_workbook(text):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for at, line in enumerate(["Our results", "", *text.splitlines()]):
            sheet.write_row(at, 0, line.split(","))
    return stream.getvalue()


@pytest.mark.parametrize("saved_as", ["plain", "continental", "workbook", "full-width"])
def test_a_returned_sheet_is_imported_and_marked(labs, saved_as):
    run = Run(labs[0], *(COVERAGE | {"sample": name} for name in ("Łódź 道路", "=1+1", "C")))
    plain = filled(run, ",,", "80.5,81,3", "60,,")
    wide = plain.replace("(", "\uff08").replace(")", "\uff09")
    content = {"plain": plain, "workbook": as_workbook(plain), "full-width": wide}.get(saved_as)
    content = content or filled(run, ",,", "80~5,81,3", "60,,", separator=";")
    ok(run.upload("files/", "back", content, laboratory=f"member-{labs[1].organisation.pk}"))
    assert "Empty cells were left out" in (outcome := run.outcome())["note"], outcome
    sent = [(it["values"], it["uncertainty"]) for it in ok(run.get("results/", labs[1]))]
    assert sorted(sent) == [([60], None), ([80.5, 81], 3)]
    assert run.close()["items"][1]["laboratories"][0]["is_imported"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("81", "<0.5", 'row 2: "<0.5" under "Result 2" is a limit'),
        ("81", "lost", 'row 2: "lost" under "Result 2" is not a number'),
        ("81", "810", "row 2: 810 is outside 0 to 100 %"),
        ("\nR", "\nR9", "is not a sample of this round"),
        ("Your name", "Western laboratory", "and you chose Eastern laboratory"),
    ],
)
def test_a_bad_sheet_names_its_cell_and_stores_nothing(labs, old, new, message):
    run = Run(labs[0])
    sheet = new.join(filled(run, "80,81,").rsplit(old, 1))
    ok(run.upload("files/", "back.csv", sheet, laboratory=f"member-{labs[1].organisation.pk}"))
    assert "still being read" in refusal(run.post("close/"))
    assert message in run.outcome()["fault"]
    assert not RoundResult.objects.exists()


def test_a_workbook_s_percent_cells_are_not_taken_for_tiny_results(labs):
    run = Run(labs[0])
    sheet = as_workbook(filled(run, "0.85,0.9,"))
    ok(run.upload("files/", "back.xlsx", sheet, laboratory=f"member-{labs[1].organisation.pk}"))
    assert "row 4: 0.85 may mean 85 %" in run.outcome()["fault"]
    assert not RoundResult.objects.exists()


def test_a_photo_goes_out_as_pixels_alone(labs):
    run = Run(labs[0], COVERAGE | {"photos_only": True}, is_open=False)
    photos = f"items/{run.items[0]}/photos/"
    assert "Add them first" in refusal(run.post("open/"))
    ok(run.upload(photos, "notes.jpg", "not a photo"))
    assert "is not a JPEG" in run.outcome()["fault"]
    ok(run.upload(photos, "Telltale.jpg", photo_with_exif()))
    assert run.get(f"items/{run.items[0]}/photo.jpg").status_code == 404
    assert run.outcome()["note"] == "Added as Photo 1."
    address = f"items/{ok(run.post('open/'))['items'][1]['id']}/photo.jpg"
    for answer in (run.get(address, labs[1]), run.guest("Quarry").get(address)):
        assert answer.content.startswith(b"\xff\xd8")
        assert b"Telltale" not in answer.content + answer.serialize_headers()
    assert "Telltale" not in labs[1].pages.get(run.page("results/")).text
