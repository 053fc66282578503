from roadqa.drives.examples import TRAINABLE
from roadqa.drives.surfaces import UNKNOWN_ID, edit_class
from roadqa.projects.access import Access
from roadqa.results.editing import reinstate_tests, retract_tests
from roadqa.results.rigs.saving import add_rig, save_rig, use_rig
from roadqa.training.choosing import chosen_offers, freeze, offers_for
from roadqa.training.promoting import promote
from roadqa.training.runs import start_run
from tests.drives import roads
from tests.fixtures.people import api_as, signed_in


def test_a_model_is_validated_only_by_drives_that_it_never_heard(driver, project, site, manager):
    access, api = Access(manager, project), api_as(manager)
    asphalt, snow = (driver.add_class(name) for name in roads.NAMES)
    learnt = driver.send(roads.pair(0))
    rig = save_rig(access, learnt, "Van")
    driver.label(learnt, asphalt, section=1)
    driver.label(learnt, snow, section=2)
    data_set = freeze(access, TRAINABLE, chosen_offers(offers_for(access, TRAINABLE), None), "")
    run = start_run(access, data_set, {"epochs": 3, "batches": 15})
    driver.run_jobs()
    run.refresh_from_db()
    promote(access, run.version)
    edit_class(access, project.organisation.surface_classes.get(pk=snow), name="Packed snow")

    other = driver.send(roads.pair(1))
    surfaces = driver.measured(other, "surface_class")
    assert {it.basis for it in surfaces} == {"indicative"}
    right = [it.value == (asphalt if it.from_m < roads.JOINT_M - 10 else snow) for it in surfaces]
    assert sum(right) >= 0.9 * len(right) > 40
    address = f"{driver.address}validation/"
    assert api.post(address).json()["error"]["code"] == "too_little_evidence"

    driver.label(other, snow, section=1)
    driver.label(other, asphalt, section=2)
    assert api.get(address).json()["wrong_pct"] > 90
    assert api.post(address).status_code == 400
    driver.label(other, asphalt, section=1)
    driver.label(other, snow, section=2)
    agreement = api.post(address).json()
    assert (agreement["is_validated"], agreement["drives"]) == (True, [other.pk])
    assert "The model learnt from it" in signed_in(manager).get(f"{driver.pages}validation/").text
    assert other.rig == rig
    assert {it.basis for it in driver.measured(driver.rerun(other), "surface_class")} == {
        "validated"
    }

    retract_tests(project, other.tests.all(), manager, "The road was wet")
    assert api.get(address).json()["is_validated"] is False
    later = driver.send(roads.pair(2))
    assert {it.basis for it in driver.measured(later, "surface_class")} == {"indicative"}
    reinstate_tests(project, other.tests.all(), manager)
    assert api.get(address).json()["is_validated"] is True

    use_rig(access, other, add_rig(access, "drive", name="Car"))
    shown = driver.read(driver.ended(other))
    assert shown["surface_basis"] == "indicative"
    reasons = {(it["surface"], it["unknown_reason"]) for it in shown["segments"]}
    assert reasons == {(UNKNOWN_ID, "other_rig")}
