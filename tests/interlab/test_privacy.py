"""What one laboratory can learn of another, by every way that there is to ask."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from roadqa.coating import recording
from roadqa.interlab.contributing import working_project
from roadqa.interlab.membership import found_consortium
from roadqa.jobs.models import Event, Job
from roadqa.results.models import Analysis
from tests.access.test_walk import socket_opens
from tests.coating.trays import by_eye, confirmed, fresh, photographed
from tests.fixtures.consortia import Laboratory
from tests.interlab import pooling
from tests.interlab.pooling import TRAY, get, imported, own_results, post, records, rows, shared
from workers.coating.pictures import map_png
from workers.coating.pooling import images
from workers.formats.photos import jpeg_of

VIEWS = ("matrix", "distribution", "additives", "records", "gallery")
KINDS = ("aggregate", "source", "binder", "additive", "procedure")


def everything_seen_by(lab):
    """But for the coordinator's list of members, which has names and nothing else."""
    pages = [f"?view={view}" for view in VIEWS] + [f"lists/?kind={kind}" for kind in KINDS]
    pages += ["contributions/", "contributions/choose/", "contributions/import/", "models/"]
    api = ["", "records/", "matrix/", "distribution/", "effects/", "results/", "contributions/"]
    api += ["models/", "records.csv", "records.xlsx", "records.zip"]
    api += [f"lists/{kind}/" for kind in KINDS]
    api += [f"records/{it['record']}/photo.jpg" for it in records(lab) if it["has_images"]]
    answers = [lab.pages.get(lab.url(it)) for it in pages] + [
        lab.api.get(lab.api_url(it)) for it in api
    ]
    assert {answer.status_code for answer in answers} == {200}
    return b"\n".join(it.serialize_headers() + unpacked(it.getvalue()) for it in answers).lower()


def unpacked(content):
    if not content.startswith(b"PK"):
        return content
    archive = zipfile.ZipFile(io.BytesIO(content))
    return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def test_a_coded_laboratory_is_named_nowhere_and_its_unshared_results_show_nowhere(labs):
    north, east, west = labs
    record = TRAY | {"sample": "Eastern client", "bottle": "Eastern bottle"}
    confirmed(photographed(east.project, east.owner, record=record), east.owner)
    shared(east, own_results(east, with_images=True))
    table = b"Client,Date,Aggregate,Binder,Procedure,Coverage\n"
    table += b"Eastern,2021-03-17,Basalt,50/70,IS 6241,70"
    imported(east, table, name="eastern.csv")
    by_eye(east.project, east.owner, 12.34, **TRAY | {"aggregate": "Unchosen"})
    draft = pooling.previewed(east, rows(43.21, aggregate="Unshared"))
    gone = imported(east, rows(56.78, aggregate="Recalled"))
    post(east, f"contributions/{gone['id']}/withdraw/")

    for other in (north, west):
        seen = everything_seen_by(other)
        assert east.member.code.lower().encode() in seen
        hidden = ["eastern", "unchosen", "unshared", "recalled", "03-17", "tray0", "exif"]
        assert [word for word in hidden if word.encode() in seen] == []
        assert {it["aggregate"] for it in records(other)} == {"Limestone", "Basalt"}
        assert records(other, q="eastern") == records(other, shown_as="Eastern laboratory") == []
        roster = other.pages.get(other.url("members/")).content.decode() + str(
            get(other, "members/")
        )
        assert east.member.code not in roster
        assert ("Eastern" in roster) == (other is north)
        for rest in ("", "records/"):
            assert (
                other.api.get(other.api_url(f"contributions/{draft['id']}/{rest}")).status_code
                == 404
            )
        assert post(other, f"contributions/{draft['id']}/share/").status_code == 404
        acting = {"laboratory": east.organisation.pk}
        assert other.api.get(other.api_url("contributions/"), acting).status_code == 404
    errors = [
        post(north, "lists/aggregate/merge/", name=it, into="Basalt") for it in ("Unshared", "No")
    ]
    assert {each.json()["error"]["code"] for each in errors} == {"no_such_entry"}
    assert set(Event.objects.values_list("project_id", flat=True)) == {east.project.pk}
    assert set(Job.objects.filter(kind="pool_preview").values_list("label", flat=True)) == {
        "Preparing a preview"
    }


def test_a_consortium_opens_no_member_s_socket(transactional_db, labs):
    path = f"ws/projects/{labs[1].project.pk}/"
    opens = [socket_opens(path, lab.pages.session.session_key) for lab in labs]
    assert opens == [False, True, False]


def test_the_preview_is_what_others_then_see(labs):
    by_eye(labs[1].project, labs[1].owner, 65, **TRAY)
    preview = own_results(labs[1])
    (previewed,) = get(labs[1], f"contributions/{preview['id']}/records/")["results"]
    assert records(labs[0]) == []
    shared(labs[1], preview)
    assert records(labs[0]) == [previewed | {"is_mine": False}]


def test_a_name_and_a_code_are_never_shown_to_be_one_laboratory(labs):
    north, east, _ = labs
    imported(east, rows(*range(10)))
    imported(east, rows(*range(10, 20)), is_named=True)
    assert get(north, "matrix/")["cells"][0]["laboratories"] == 2
    assert len(get(north, "distribution/")["laboratories"]) == 2
    assert len(records(north, shown_as="Eastern laboratory")) == 10
    ids = [each["record"] for each in records(north)]
    assert ids == sorted(ids), "not in their order of arrival"


def test_what_was_shown_under_the_code_cannot_follow_by_name(labs):
    east = labs[1]
    by_eye(east.project, east.owner, 65, **TRAY, bottle="1")
    for contribution in (shared(east, own_results(east)), imported(east, rows(61.5))):
        post(east, f"contributions/{contribution['id']}/withdraw/")
    by_eye(east.project, east.owner, 70, **TRAY, bottle="2")
    assert own_results(east, is_named=True)["record_count"] == 0
    assert pooling.previewed(east, rows(61.5), is_named=True)["record_count"] == 0
    assert own_results(east)["record_count"] == 2


def test_a_laboratory_s_own_named_export_does_not_name_it_under_its_code(labs):
    table = b"Record,Laboratory,Aggregate,Binder,Procedure,Coverage\n"
    table += b"ab" * 16 + b",Eastern laboratory,Granite,50/70,ASTM D3625,70"
    imported(labs[1], table, name="export.csv")
    assert records(labs[0])[0]["laboratory"] == f"Code {labs[1].member.code}"
    assert records(labs[0])[0]["record"] != "ab" * 16, "the id stands beside its name elsewhere"
    assert pooling.previewed(labs[1], table, name="export.csv")["record_count"] == 0


def test_what_is_coded_in_one_consortium_cannot_be_named_in_another(labs):
    east = labs[1]
    by_eye(east.project, east.owner, 65, **TRAY)
    shared(east, own_results(east))
    imported(east, rows(61.5))
    archive = pooling.exported(east, "zip")
    seat = found_consortium(east.owner, east.organisation, "Second group")
    there = Laboratory(seat, east.owner, east.project)
    assert own_results(there, is_named=True)["record_count"] == 0
    assert pooling.previewed(there, archive, name="a.zip", is_named=True)["record_count"] == 0
    assert pooling.previewed(there, rows(61.5, 70), is_named=True)["record_count"] == 1


def test_a_code_is_refused_where_there_is_nobody_to_hide_among(labs):
    labs[2].member.delete()
    by_eye(labs[1].project, labs[1].owner, 65, **TRAY)
    keys = [each["key"] for each in get(labs[1], "results/")]
    assert (
        post(labs[1], "contributions/", results=keys).json()["error"]["code"]
        == "code_hides_nothing"
    )


def test_another_laboratory_s_result_cannot_be_contributed(labs):
    tray = by_eye(labs[1].project, labs[1].owner, 65, **TRAY)
    labs[1].project.roles.create(user=labs[0].owner, role="manager")
    assert post(labs[0], "contributions/", results=[f"{tray.pk}-visual"]).status_code == 400


@pytest.mark.parametrize(
    "change", ["retracted", "sent back", "estimated again", "another year", "another binder"]
)
def test_a_result_that_changes_leaves_the_pool_and_its_laboratory_is_told(labs, change):
    east = labs[1]
    tray, _ = (by_eye(east.project, east.owner, value, **TRAY) for value in (65, 70))
    shared(east, own_results(east))
    assert len(records(labs[0])) == 2
    if change == "retracted":
        Analysis.objects.filter(test=tray.test).update(state=Analysis.State.RETRACTED)
    elif change == "sent back":
        east.project.tests.filter(pk=tray.pk).update(review_state="returned")
    elif change == "estimated again":
        recording.add_estimate(fresh(tray), east.owner, "Operator B", 85)
    elif change == "another year":
        east.project.tests.filter(pk=tray.pk).update(tested_on="2019-05-01")
    else:
        tray.binder = "70/100"
        tray.series = tray.series_key()
        tray.save()
    assert [each["coverage_pct"] for each in records(labs[0])] == [70]
    assert b"1 changed since" in east.pages.get(east.url("contributions/")).content


def test_a_trays_additive_is_read_as_a_tables_is(labs):
    east = labs[1]
    said = [{"additive": "None"}, {"additive": "Amine", "additive_pct": 0}, {"additive_pct": 0.3}]
    for value, additive in zip((60, 70, 95), said, strict=True):
        by_eye(east.project, east.owner, value, **TRAY, **additive)
    shared(east, own_results(east))
    found = sorted((each["coverage_pct"], each["treatment"]) for each in records(labs[0]))
    assert found == [(60, "No additive"), (70, "No additive")]


def test_a_laboratory_works_in_a_project_that_is_not_archived(labs):
    east = labs[1]
    east.organisation.projects.create(name="A finished one", archived_at="2025-01-01T00:00Z")
    page = east.pages.get(east.url("contributions/import/"))
    assert page.context["project"] == working_project(east.seat) == east.project


def test_a_result_that_awaits_approval_is_not_on_offer(labs):
    east = labs[1]
    by_eye(east.project, east.owner, 65, **TRAY)
    east.organisation.projects.update(needs_approval=True)
    assert get(east, "results/") == []


def test_images_hold_only_counted_stones_and_no_metadata():
    photo, stones = np.full((200, 300, 3), 255, np.uint8), np.zeros((200, 300), np.uint16)
    stones[20:60, 20:60], stones[140:180, 240:280], stones[80:120, 130:170] = 1, 2, 3
    photo[(stones == 1) | (stones == 2)] = 20
    tagged = io.BytesIO()
    Image.open(io.BytesIO(jpeg_of(photo))).save(tagged, "JPEG", comment="A client", quality=95)
    files = {"photo.jpg": tagged.getvalue(), "stones.png": map_png(stones)}
    made = images.stripped(files | {"classes.png": map_png((stones > 0).astype("u1"))}, [1, 2])
    assert np.asarray(Image.open(io.BytesIO(made["photo.jpg"])))[..., 0].max() < 150
    assert np.unique(Image.open(io.BytesIO(made["stones.png"]))).tolist() == [0, 1, 2]
    assert not any(b"client" in content for content in made.values())
