import numpy as np
import pytest

from roadqa.projects.access import Access
from roadqa.results.editing import reinstate_tests, retract_tests
from roadqa.results.submitting import submit
from roadqa.specimens.photos import validating
from roadqa.specimens.photos.comparing import Comparison
from roadqa.specimens.photos.examples import TRAINABLE, candidates
from roadqa.specimens.settings.methods import save_method_settings
from roadqa.training.comparing import start_comparison
from roadqa.training.models import ModelVersion
from roadqa.training.versions import starter_version
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import wavy_scan
from workers.learning.split import split_examples
from workers.refusals import Refusal

MPD_MM = np.linspace(0.5, 1.6, 12)
# Its pattern sums to nothing, and so does its product with MPD, so the fitted line is exact.
SCATTER_MM = 0.04 * np.tile([1, -1, -1, 1], 3)
SAND_MM = 0.1 + 1.25 * (0.2 + 0.8 * MPD_MM) + SCATTER_MM


@pytest.fixture
def photograph(project, technician, uploaded, readings, run_jobs):
    def at(point, mpd_mm, method="photo", take="", settings=None, **details):
        name = f"{method} {point}{take}.jpg"
        readings[name] = float(mpd_mm)
        files = uploaded([(name, name.encode())])
        details |= {"point": point, "date": "2026-05-04"}
        submission, _ = submit(
            project, technician, files, method=method, settings=settings, details=details
        )
        run_jobs()
        return submission.tests.get()

    return at


@pytest.fixture
def survey(site, send, photograph):
    def of(sand_mm=SAND_MM, method="photo"):
        rows = [
            f"P{n},{100 + 50 * n},R1,2026-05-04,{'SMA' if n < 5 else 'AC'},{mm},{40 + 10 * mm},20"
            for n, mm in enumerate(sand_mm)
        ]
        head = "Point,Chainage (m),Lane,Date,Mix,MTD (mm),BPN,Temperature (C)"
        send("sheet.csv", "\n".join([head, *rows]))
        return [photograph(f"P{n}", mm, method) for n, mm in enumerate(MPD_MM[: len(sand_mm)])]

    return of


def first_version(project, origin, sources=()):
    return ModelVersion.objects.create(
        organisation=project.organisation,
        method="photo",
        number=1,
        sha256="1" * 64,
        origin=origin,
        card_json=starter_version("photo").card_json | {"sources": sources},
    )


def values_of(test):
    return {each.quantity: each for each in test.measurements.filter(is_current=True)}


def friction_pairs(project, user, texture):
    address = f"/api/v1/projects/{project.pk}/friction/pairs/?texture={texture}"
    return api_as(user).get(address).json()["count"]


def test_from_agreement_to_validated_results(project, manager, survey, photograph, run_jobs):
    tests, api, photos = survey(), api_as(manager), f"/api/v1/projects/{project.pk}/photos/"
    before = api.get(f"{photos}agreement/").json()
    assert before["overall"]["bias_mm"] == pytest.approx(-0.1 - 0.25 * (0.2 + 0.8 * 1.05))
    assert {mix: each["n"] for mix, each in before["by_mix"].items()} == {"AC": 7, "SMA": 5}
    fit = before["calibration"]
    assert (fit["intercept_mm"], fit["slope"]) == pytest.approx((0.1, 1.25))
    assert 0.04 < fit["left_out_rmse_mm"] < 0.06

    # The error of the fit itself, 0.04, would meet this.
    refused = api.post(f"{photos}validation/", {"tolerance_mm": 0.042}, format="json")
    assert refused.json()["error"]["code"] == "outside_tolerance"
    client, page = signed_in(manager), f"/projects/{project.pk}/photos/agreement/"
    assert "Rerun 12 photos" in client.post(page, {"tolerance": 0.1}, follow=True).text
    assert values_of(tests[3])["mtd_mm"].basis == "indicative"
    assert friction_pairs(project, manager, "photo") == 0

    client.post(f"/projects/{project.pk}/models/photo/rerun/")
    run_jobs()
    values = values_of(tests[3])
    assert values["mtd_mm"].value == pytest.approx(0.1 + 1.25 * (0.2 + 0.8 * 0.8))
    assert values["mtd_mm"].uncertainty == fit["left_out_rmse_mm"]
    bases = {key: each.basis for key, each in values.items()}
    assert bases == {"mtd_mm": "validated", "mpd_mm": "indicative", "f8": "indicative"}
    assert [each.bases["mtd_mm"] for each in tests[3].analyses.all()] == ["validated", "indicative"]
    assert "n = 12" in client.get(f"/projects/{project.pk}/tests/{tests[3].pk}/").text
    assert client.get(page).context["outdated_count"] == 0
    assert api.get(f"{photos}agreement/").json()["calibration"] == pytest.approx(fit)
    assert friction_pairs(project, manager, "photo") == 12

    coarser = photograph("P3", 1.7, take="b")
    assert (values_of(coarser)["mtd_mm"].basis, values_of(coarser)["mtd_mm"].value) == (
        "indicative",
        pytest.approx(1.56),
    )
    assert coarser.analysis.warnings[0]["code"] == "outside_validation"
    predicted = f"/api/v1/projects/{project.pk}/measurements.geojson?quantity=bpn20_predicted"
    api.put(f"/api/v1/projects/{project.pk}/friction/layer/", {"texture": "photo"}, format="json")
    assert b"".join(api.get(predicted).streaming_content).count(b'"basis"') == 12


def test_the_correction_does_not_depend_on_the_conversion(project, manager, survey):
    survey()
    first = validating.validate(Access(manager, project), 0.1)
    save_method_settings(project, {"mtd_conversion": "iso"})
    second = validating.validate(Access(manager, project), 0.1)
    assert second.correction == pytest.approx(first.correction)


@pytest.mark.parametrize(
    ("sand_mm", "code"),
    [(SAND_MM[:11], "too_few_points"), (1 + SCATTER_MM, "no_better_than_guessing")],
)
def test_a_loose_tolerance_is_not_enough(project, manager, survey, sand_mm, code):
    survey(sand_mm)
    with pytest.raises(Refusal) as refused:
        validating.validate(Access(manager, project), 0.5)
    assert refused.value.code == code


def test_only_the_models_own_results_at_unseen_spots_count(project, survey, photograph):
    survey(SAND_MM[:5])
    starter = starter_version("photo")
    learnt = photograph("P2", 1, "photoset").analysis.input_hashes
    card = starter.card_json | {"sources": learnt}
    trained = Comparison(project, "photo", ModelVersion(sha256=starter.sha256, card_json=card))
    assert [each.point for each in trained.pairs] == ["P0", "P1", "P3", "P4"]
    assert trained.learnt_count == 1
    assert Comparison(project, "photo", ModelVersion(sha256="other", card_json=card)).pairs == []


def test_photosets_show_their_agreement_and_feed_the_regression(project, viewer, survey):
    survey(SAND_MM[:5], "photoset")
    page = signed_in(viewer).get(f"/projects/{project.pk}/photos/agreement/?of=photoset")
    assert page.context["comparison"].overall.n == 5
    assert "Validate" not in page.text
    assert friction_pairs(project, viewer, "photoset") == 5


def test_examples_keep_each_spot_in_one_group(project, site, send, photograph):
    project.mixes.create(name="SMA 11", kind="sma", nominal_size_mm=11)
    first = photograph("A", 1, "photoset", mix="SMA 11", station_m=100)
    repeat = photograph("A", 1, "photoset", "b")
    unnamed = photograph("", 1, "photoset", station_m=104)
    other = photograph("B", 1, "photoset", station_m=300)
    scanned, _ = photograph("B", 1), photograph("A", 1)
    scan = send(
        "b.csv", wavy_scan(), settings={"spacing_mm": 0.5, "unit": "mm"}, details={"point": "B"}
    )

    found = {each.test_id: each for each in candidates([project])}
    assert found.keys() == {test.pk for test in (first, repeat, unnamed, other, scanned)}
    groups = [found[test.pk].example.group for test in (first, repeat, unnamed, other, scanned)]
    assert groups[0] == groups[1] == groups[2] != groups[3] == groups[4]
    assert found[first.pk].example.tags == {"mix type": "sma", "mix size": "11 mm"}
    hashes = [each.files.get().upload.sha256 for each in (scanned.submission, scan)]
    assert found[scanned.pk].example.sources == hashes
    assert all(path.exists() for each in found.values() for path in each.files.values())


def test_a_spot_stays_learnt_when_its_photoset_is_retracted_and_taken_again(
    project, manager, site, photograph
):
    learnt = [photograph(point, 1, "photoset") for point in "ABC"]
    sources = [source for test in learnt for source in test.analysis.input_hashes]
    version = first_version(project, ModelVersion.Origin.TRAINED, sources)
    retract_tests(project, learnt, manager, "Taken again.")
    *_, new = [photograph(point, 1, "photoset", "b") for point in "ABCD"]

    compared = start_comparison(Access(manager, project), TRAINABLE, [0, 1]).data_set
    assert [each["test"] for each in compared.members.values()] == [new.pk]
    examples = [each.example for each in candidates([project])]
    assert [version.card.has_seen(each) for each in examples] == [True, True, True, False]
    assert split_examples(examples, version.card).test == examples[-1:]


def test_the_page_says_what_keeps_a_version_from_being_validated(project, manager):
    version = first_version(project, ModelVersion.Origin.IMPORTED)
    client, page = signed_in(manager), f"/projects/{project.pk}/photos/agreement/"
    assert "not in use" not in client.get(page).text
    text = client.get(f"{page}?version=1").text
    assert "This version is not in use" in text
    assert "can validate" not in text
    assert validating.obstacle(Comparison(project, "photo", version)).code == "imported_model"


def test_pairs_are_listed_by_test_point(project, survey, photograph):
    survey(SAND_MM[:3])
    for point in ("P2", "P0", "P1"):
        photograph(point, 1, "photoset")
    assert [each.point for each in Comparison(project, "photoset").pairs] == ["P0", "P1", "P2"]


def test_a_validation_covers_neither_typed_widths_nor_retracted_evidence(
    project, manager, survey, photograph
):
    def basis_of_another(take, **settings):
        return values_of(photograph("P3", 1.0, take=take, settings=settings))["mtd_mm"].basis

    survey()
    validating.validate(Access(manager, project), 0.1)
    assert basis_of_another("b") == "validated"
    assert basis_of_another("c", width_mm=200) == "indicative"
    retract_tests(project, project.tests.filter(method="readings", name="P0"), manager, "Wet sand")
    assert basis_of_another("d") == "indicative"
    assert "was retracted" in str(project.tests.latest("pk").analysis.warnings)


def test_a_validation_lapses_on_every_page_while_its_evidence_is_retracted(
    project, manager, survey
):
    def seen():
        address = f"/projects/{project.pk}/models/photo/"
        (validation,) = api_as(manager).get(f"/api/v1{address}validations/").json()
        (version,) = api_as(manager).get(f"/api/v1{address}versions/").json()
        pages = [signed_in(manager).get(address + rest).text for rest in ("", "versions/0/")]
        return version["basis"], validation["has_lapsed"], *("apsed" in page for page in pages)

    survey()
    validating.validate(Access(manager, project), 0.1)
    patch = project.tests.filter(method="readings", name="P0")
    retract_tests(project, patch, manager, "Wet sand")
    assert seen() == ("indicative", True, True, True)
    reinstate_tests(project, patch.all(), manager)
    assert seen() == ("validated", False, False, False)
