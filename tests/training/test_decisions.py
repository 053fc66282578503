"""Promotion, validation and import, seen in the results that follow them."""

import pytest

from roadqa.results.models import Test
from roadqa.training.exchanging import exported_file, start_import
from roadqa.training.models import ModelVersion
from roadqa.training.promoting import promote, promotions_of, roll_back
from roadqa.training.validations import record_validation, withdraw_validation
from roadqa.training.versions import starter_version, version_in_use
from roadqa.uploads.store import store_upload
from tests.fixtures.learning import add_specimens, evidence, trained
from tests.training.toy import model_file
from workers.refusals import Refusal


@pytest.fixture
def version(access, technician):
    add_specimens(access.project, technician, 4)
    return trained(access).version


@pytest.fixture
def bring(access, toy, run_jobs):
    def import_model(content):
        upload, _ = store_upload(access.project, "theirs.rqmodel", content, access.user)
        start_import(access, toy, upload)
        return run_jobs()[-1]

    return import_model


def new_result(access):
    (test,) = add_specimens(access.project, access.user, 1, "New")
    return test.analysis.values["mtd_mm"], test.analysis.bases["mtd_mm"], test.analysis.model_hash


def test_only_promotion_changes_the_model_and_it_starts_indicative(access, version):
    assert new_result(access) == (1, "indicative", starter_version("toy").sha256)
    promote(access, version)
    assert new_result(access) == (1.875, "indicative", version.sha256)


def test_rolling_back_retraces_the_promotions(access, version):
    organisation, second = access.project.organisation, trained(access, epochs=4).version
    for each in (version, second, second):
        promote(access, each)
    roll_back(access, "toy", leaving=2)
    with pytest.raises(Refusal, match="not in use"):
        roll_back(access, "toy", leaving=2)
    assert version_in_use(organisation, "toy") == version
    roll_back(access, "toy", leaving=1)
    with pytest.raises(Refusal, match="No version was in use before"):
        roll_back(access, "toy", leaving=0)
    assert [str(each) for each in promotions_of(organisation, "toy")] == [
        "Rolled back to the starter",
        "Rolled back to Version 1",
        "Promoted Version 2",
        "Promoted Version 1",
    ]


def test_a_validation_holds_for_that_very_model_until_it_is_withdrawn(access, version):
    record_validation(access, "toy", starter_version("toy").sha256, evidence())
    assert new_result(access)[:2] == (1.125, "validated")
    promote(access, version)
    assert new_result(access)[:2] == (1.875, "indicative")
    record_validation(access, "toy", version.sha256, evidence())
    latest = record_validation(access, "toy", version.sha256, evidence())
    assert new_result(access)[:2] == (2, "validated")
    withdraw_validation(access, latest)
    assert new_result(access)[:2] == (1.875, "indicative")


def test_poor_or_tainted_evidence_validates_nothing(access, version):
    for changes in ({"error": 0.11}, {"error": float("nan")}, {"n": 0}):
        with pytest.raises(Refusal, match="tolerance"):
            record_validation(access, "toy", version.sha256, evidence(**changes))
    tainted = evidence(sources=version.card.sources[:1])
    for model in (version, trained(access, start=version).version):
        with pytest.raises(Refusal, match="learnt from some of these"):
            record_validation(access, "toy", model.sha256, tainted)


def test_an_imported_model_is_used_but_stays_indicative(access, bring):
    content = model_file(slope=3)
    assert bring(content).state == "succeeded"
    imported = ModelVersion.objects.get()
    assert not access.project.uploads.exists()
    with exported_file(access, imported)[0] as stream:
        assert stream.read() == content
    promote(access, imported)
    with pytest.raises(Refusal, match="stays indicative"):
        record_validation(access, "toy", imported.sha256, evidence())
    assert new_result(access) == (3, "indicative", imported.sha256)
    assert "already here, as version 1" in bring(content).problem["message"]


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,2", model_file(2)[:-40], model_file("steep")],
    ids=["empty", "table", "cut short", "bad weights"],
)
def test_a_damaged_model_is_refused(access, bring, content):
    assert bring(content).problem["code"] == "bad_model"
    assert not ModelVersion.objects.exists()
    assert not access.project.uploads.exists(), "a viewer could download what is left of it"


def test_a_model_lost_from_the_disk_gives_no_number(access, version):
    promote(access, version)
    version.file.discard()
    with pytest.raises(Test.DoesNotExist):
        new_result(access)
    assert access.project.submissions.first().problem["code"] == "model_missing"
