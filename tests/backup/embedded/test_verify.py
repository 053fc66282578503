import hashlib
import sqlite3
from contextlib import closing

ORIGINAL = f"projects/1/uploads/{hashlib.sha256(b'first original').hexdigest()}"
PLOT = f"projects/1/artefacts/{hashlib.sha256(b'plot').hexdigest()}"
ROWS_WITHOUT_FILES = """
from roadqa.acceptance.models import Report
from roadqa.interlab.models import Consortium, SharedModel
from roadqa.training.models import ModelVersion
Report.objects.create(project_id=1, kind="lot", reference="R-0001", sha256="a" * 64)
ModelVersion.objects.create(
    organisation_id=1, method="photo", number=3, sha256="b" * 64, card_json={}
)
pool = Consortium.objects.create(name="Pool")
SharedModel.objects.create(consortium=pool, number=2, card_json={})
"""
SHARED_MODEL = """
from roadqa.interlab.models import Consortium, SharedModel
from roadqa.uploads.hashes import save_with_hash
pool = Consortium.objects.create(name="Pool")
save_with_hash(SharedModel.objects.create(consortium=pool, number=2, card_json={}).file, b"model")
"""


def by_hand(installation, statement):
    with closing(sqlite3.connect(installation.database, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_altered_and_missing_files_are_named_and_put_back(source):
    (source.data_dir / "files" / ORIGINAL).write_bytes(b"frist original")
    (source.data_dir / "files" / PLOT).unlink()
    said = source.fail("verify")
    assert "Project 1 (Ring road): the original core 7.csv has been altered" in said
    assert f"Project 1 (Ring road): plot.json of the test Test is missing ({PLOT})" in said
    assert "Found 2 faults" in said
    assert "Put back 2 files" in source.succeed("verify", "--repair-from", source.backup)
    assert source.contents() == source.first_contents


def test_reports_models_and_consortium_files_must_exist(source):
    said = source.fail("verify", before=ROWS_WITHOUT_FILES)
    assert "Project 1 (Ring road): the PDF of the report R-0001 is missing" in said
    assert "Organisation Road agency: photo model version 3 is missing" in said
    assert "Consortium Pool: shared model 2 is missing" in said


def test_an_altered_consortium_file_is_found_and_no_bad_copy_is_put_back(source, tmp_path):
    good, bad = tmp_path / "good.zip", tmp_path / "bad.zip"
    source.succeed("backup", "--out", good, before=SHARED_MODEL)
    (source.data_dir / "files/consortia/1/models/2.rqmodel").write_bytes(b"modem")
    assert "shared model 2 has been altered" in source.fail("backup", "--out", bad)
    said = source.fail("verify", "--repair-from", bad)
    assert "Put back 0 files" in said
    assert "Consortium Pool: shared model 2 has been altered" in said
    assert "Put back 1 file" in source.succeed("verify", "--repair-from", good)


def test_a_changed_history_and_a_broken_link_are_found(source):
    by_hand(source, "UPDATE results_act SET summary = 'Passed' WHERE number = 1")
    by_hand(source, "UPDATE results_measurement SET analysis_id = 99 WHERE id <= 3")
    said = source.fail("verify")
    assert "Project 1 (Ring road): entry 1 of its history has been changed" in said
    assert "The analysis of 3 rows of results_measurement does not exist" in said


def test_a_damaged_database_is_found_and_can_be_replaced(source):
    query = "SELECT rootpage FROM sqlite_master WHERE name = 'results_measurement'"
    [(page,)], [(page_bytes,)] = by_hand(source, query), by_hand(source, "PRAGMA page_size")
    with source.database.open("r+b") as file:
        file.seek((page - 1) * page_bytes)
        file.write(b"\xff" * page_bytes)
    assert "roadqa restore FILE --replace" in source.fail("verify")
    source.succeed("restore", source.backup, "--replace")
    assert source.contents() == source.first_contents
