import hashlib
import io
import json
import zipfile
from random import Random

import pytest
from django.core.management import CommandError, call_command

from roadqa.acceptance.lots.deciding import decide
from roadqa.acceptance.lots.verdicts import frozen_verdict
from roadqa.acceptance.models import Lot
from roadqa.accounts.models import User
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from roadqa.projects.creation import create_project
from roadqa.results.editing import retract_tests
from roadqa.results.history.acts import check_history
from roadqa.results.models import Test as Record
from roadqa.results.submitting import resubmit
from roadqa.specimens.settings.quantities import add_quantity
from roadqa.surveys.paving import withdraw_records
from tests.acceptance.lots import failing_lot, verdict_of
from tests.fixtures.measurements import Reader, record, sections
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import sine_profile
from tests.surveys.conftest import Works, march
from tests.workers.readers.damage import SEEDS, damaged
from tests.workspace.handover.moving import exported, imported, measurements_of, row_counts

SHEET = "Point,Chainage,MTD (mm),Mix\n=1+1,0+050,1.1,Łódź 道路\nB,0+060,0.9,Łódź 道路\n"


@pytest.fixture
def archive(project, site, send, manager, technician, run_jobs):
    project.organisation.quantities.create(key="iri", label="IRI", unit="m/km")
    send("run.csv", sine_profile(2), details={"station": "0+100", "direction": "increasing"})
    send("sheet.csv", SHEET)
    retract_tests(project, project.tests.filter(name="B"), technician, "Wet surface")
    return exported(project, manager, run_jobs)


def rewritten(content, change):
    """`change` edits the members. Tables then get their new hashes, as a forger would see to."""
    with zipfile.ZipFile(io.BytesIO(content)) as opened:
        members = {name: opened.read(name) for name in opened.namelist()}
    manifest = json.loads(members["handover.json"])
    change(members, manifest)
    for label, entry in manifest["tables"].items():
        entry["sha256"] = hashlib.sha256(members.get(f"tables/{label}.jsonl", b"")).hexdigest()
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, member in (members | {"handover.json": json.dumps(manifest)}).items():
            opened.writestr(name, member)
    return stream.getvalue()


def set_column(label, column, value):
    def change(members, manifest):
        at, path = manifest["tables"][label]["columns"].index(column), f"tables/{label}.jsonl"
        rows = [json.loads(line) for line in members[path].splitlines()]
        members[path] = "\n".join(
            json.dumps([*row[:at], value, *row[at + 1 :]]) for row in rows
        ).encode()

    return change


def test_it_arrives_whole_and_can_be_worked_on(project, archive, manager, stranger, run_jobs):
    copy, problem = imported(archive, stranger, run_jobs)
    assert problem is None
    assert row_counts(copy) == row_counts(project)
    assert measurements_of(copy, stranger) == measurements_of(project, manager) != []
    assert Reader(copy, stranger).layer("mtd_mm")["count"] == 2
    assert copy.organisation.quantities.get().unit == "m/km"
    assert (
        "Wet surface"
        in signed_in(stranger).get(f"/projects/{copy.pk}/tests/{copy.tests.get(name='B').pk}/").text
    )
    resubmit(copy.submissions.get(name="run.csv"), stranger)
    assert [job.problem for job in run_jobs()] == [None]
    assert copy.tests.get(name="run").analyses.count() == 2


def test_the_originals_open_without_roadqa(archive, technician):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        sha256 = hashlib.sha256(SHEET.encode()).hexdigest()
        assert f"sheet.csv,{sha256},files/uploads/{sha256}" in opened.read("originals.csv").decode()
        assert opened.read(f"files/uploads/{sha256}") == SHEET.encode()
        assert not any(
            technician.password.encode() in opened.read(name) for name in opened.namelist()
        )


def test_it_speaks_for_nobody_who_has_an_account(archive, stranger, technician, run_jobs):
    copy, _ = imported(archive, stranger, run_jobs)
    author = copy.tests.first().created_by
    assert (author.name, author.is_active) == (technician.name, False)
    assert api_as(technician).get(f"/api/v1/projects/{copy.pk}/").status_code == 404


def test_lots_keep_their_verdicts_and_the_history_its_chain(
    project, site, manager, stranger, run_jobs
):
    lot, _ = failing_lot(site, manager)
    decide(Access(manager, project), lot, "")
    run_jobs()
    copy, problem = imported(exported(project, manager, run_jobs), stranger, run_jobs)
    assert problem is None
    arrived = Lot.objects.get(project=copy)
    fresh, frozen = verdict_of(arrived), frozen_verdict(arrived.decision)
    assert (fresh.outcome, fresh.sentence) == ("fail", verdict_of(lot).sentence)
    assert frozen.fingerprint == fresh.fingerprint
    assert frozen.test_ids == set(copy.tests.values_list("pk", flat=True))
    assert frozen.limits[0].measurement_ids == fresh.limits[0].measurement_ids
    assert check_history(copy) == check_history(project)


def test_surface_classes_join_the_receiver_s_list_by_name(
    project, site, manager, stranger, run_jobs
):
    ours = [project.organisation.surface_classes.create(name=n, colour="#0072b2") for n in "AB"]
    stranger.memberships.get().organisation.surface_classes.create(name="b", colour="#e69f00")
    record(project, sections([ours[0].pk, 0, ours[1].pk], quantity="surface_class"), method="drive")
    copy, _ = imported(exported(project, manager, run_jobs), stranger, run_jobs)
    assert [row["class_name"] for row in Reader(copy, stranger).rows()] == ["A", "Unknown", "b"]


def test_quantities_named_in_another_script_are_not_taken_for_each_other(
    project, manager, stranger, run_jobs
):
    add_quantity(Access(manager, project), label="平整度")
    stranger.memberships.get().organisation.quantities.create(key="own", label="压实度")
    _, problem = imported(exported(project, manager, run_jobs), stranger, run_jobs)
    assert problem["code"] == "quantity_differs"


def test_a_test_goes_on_taking_its_mix_from_the_paving_record(project, manager, stranger, run_jobs):
    works = Works(project, manager)
    works.pave(3, works.base, 0, 200, mix=project.mixes.create(name="AC 32"))
    works.test(march(4))
    copy, _ = imported(exported(project, manager, run_jobs), stranger, run_jobs)
    assert copy.tests.get().mix.name == "AC 32"
    withdraw_records(copy, stranger, list(copy.paving_records.all()), "Another lane")
    assert copy.tests.get().mix is None


def test_a_batch_of_photos_arrives_sorted(project, manager, stranger, run_jobs):
    project.photo_drops.create(job=enqueue("photos", project, {}, label="Sorting"))
    project.jobs.update(state="succeeded")
    copy, _ = imported(exported(project, manager, run_jobs), stranger, run_jobs)
    (batch,) = api_as(stranger).get(f"/api/v1/projects/{copy.pk}/photos/batches/").json()["results"]
    assert batch["state"] == "succeeded"
    page = signed_in(stranger).get(f"/projects/{copy.pk}/photos/batches/{batch['id']}/")
    assert "cancelled" not in page.text


def test_the_command_moves_it_too(project, archive, manager, tmp_path):
    copy = create_project(project.organisation, manager, name="Copy")
    call_command("handover", "export", project.pk, tmp_path / "all.zip")
    call_command("handover", "import", copy.pk, tmp_path / "all.zip")
    assert measurements_of(copy, manager) == measurements_of(project, manager)


def test_a_failed_export_leaves_an_earlier_archive_whole(project, archive, tmp_path):
    (folder := tmp_path / "kept").mkdir()
    (folder / "all.zip").write_bytes(archive)
    project.uploads.first().file.discard()
    with pytest.raises(CommandError, match="is missing from the server"):
        call_command("handover", "export", project.pk, folder / "all.zip")
    assert [each.read_bytes() for each in folder.iterdir()] == [archive]


def change_an_original(members, manifest):
    members[next(name for name in members if name.startswith("files/uploads/"))] += b"1"


def leave_the_folder(members, manifest):
    manifest["files"]["../escaped"] = hashlib.sha256(b"").hexdigest()
    members["files/../escaped"] = b""


def add_a_column(members, manifest):
    manifest["tables"]["results.Test"]["columns"].append("from_the_future")


def add_a_bomb(members, manifest):
    members["zeros"] = bytes(300 * 1024**2)


def test_a_bad_archive_is_refused_and_leaves_nothing(project, archive, stranger, run_jobs):
    faults = [
        (archive[: len(archive) // 2], "damaged_archive"),
        (rewritten(archive, change_an_original), "archive_changed"),
        (rewritten(archive, leave_the_folder), "damaged_archive"),
        (rewritten(archive, add_a_column), "newer_archive"),
        (rewritten(archive, add_a_bomb), "too_large"),
        (rewritten(archive, set_column("results.Analysis", "test_id", 10**6)), "damaged_archive"),
        (rewritten(archive, set_column("results.Measurement", "value", "x")), "damaged_archive"),
        (rewritten(archive, set_column("uploads.Upload", "name", None)), "damaged_archive"),
    ]
    before = (Record.objects.count(), User.objects.count())
    assert [imported(each, stranger, run_jobs)[1]["code"] for each, _ in faults] == [
        c for _, c in faults
    ]
    assert (Record.objects.count(), User.objects.count()) == before


def spoil_a_table(random):
    def change(members, manifest):
        path = random.choice(sorted(it for it in members if it.endswith("jsonl") and members[it]))
        members[path] = damaged(members[path], random)

    return change


def test_a_damaged_archive_is_imported_or_refused(archive, stranger, run_jobs):
    crashed = []
    for seed in range(SEEDS // 2):
        random = Random(seed)
        spoilt = rewritten(archive, spoil_a_table(random)) if seed % 3 else damaged(archive, random)
        problem = imported(spoilt, stranger, run_jobs)[1]
        crashed += [seed] * bool(problem and problem["code"] == "internal_error")
    assert not crashed


def test_a_forged_hash_reads_no_other_file(archive, stranger, run_jobs):
    forged = set_column("results.Analysis", "artefacts", {"key": "../../../../secret.key"})
    copy, _ = imported(rewritten(archive, forged), stranger, run_jobs)
    test = copy.tests.first()
    address = f"tests/{test.pk}/analyses/{test.analysis_id}/key"
    assert Reader(copy, stranger).get(address).status_code == 400


def test_a_project_that_is_in_use_takes_none(project, archive, manager, run_jobs):
    assert imported(archive, manager, run_jobs, project)[1]["code"] == "project_not_empty"
