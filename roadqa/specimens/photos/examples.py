"""What the photo model can learn from: photosets, and photos with a scan at their test point."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from roadqa.projects.models import Project
from roadqa.results.artefacts import artefact_file
from roadqa.results.models import Analysis, Test
from roadqa.specimens.photos.comparing import REACH
from roadqa.specimens.photos.spots import spots_of
from roadqa.storage.files import Stored
from roadqa.training.models import ModelVersion
from roadqa.training.registry import Candidate, Trainable
from roadqa.uploads.models import original_file
from workers.formats.photo_names import PHOTO_SUFFIXES
from workers.learning.dataset import Example
from workers.texture.photo.spec import LEARNER

PAIR, HEIGHTS = "pair.npz", "heights.npz"
Analysed = tuple[Test, Analysis]


def candidates(projects: Sequence[Project]) -> Iterator[Candidate]:
    """Retracted tests teach nothing, but still tell which spots a model knows."""
    chosen = Test.objects.filter(project__in=projects, method__in=("photoset", "photo", "scan"))
    tests = list(chosen.select_related("analysis", "mix", "submission").order_by("pk"))
    analysed = [(test, test.analysis) for test in tests if test.analysis]
    spots = spots_of(tests)
    learnt = _learnt_by_spot(projects, analysed, spots)
    current = [each for each in analysed if each[1].state == Analysis.State.CURRENT]
    for candidate in _candidates_among(current, spots):
        candidate.example.related_sources = sorted(learnt[spots[candidate.test_id]])
        yield candidate


def _learnt_by_spot(
    projects: Sequence[Project], analysed: list[Analysed], spots: dict[int, int]
) -> dict[int, set[str]]:
    """For each model that learnt from a spot, one of the originals that it learnt there."""
    spot_of = {source: spots[test.pk] for test, it in analysed for source in it.input_hashes}
    organisations = {project.organisation_id for project in projects}
    versions = ModelVersion.objects.filter(organisation__in=organisations, method=LEARNER.method)
    learnt = defaultdict(set)
    for sources in versions.values_list("card_json__sources", flat=True):
        for spot, source in {spot_of[it]: it for it in sources or () if it in spot_of}.items():
            learnt[spot].add(source)
    return learnt


def _candidates_among(analysed: list[Analysed], spots: dict[int, int]) -> Iterator[Candidate]:
    scans = defaultdict(list)
    for test, analysis in analysed:
        if test.method == "scan" and test.test_point_id and HEIGHTS in analysis.artefacts:
            scans[test.test_point_id].append((test, analysis))
    for test, analysis in analysed:
        group = f"spot-{spots[test.pk]}"
        if test.method == "photoset" and PAIR in analysis.artefacts:
            yield _of_photoset(test, analysis, group)
        elif test.method == "photo" and (scan := _nearest(test, scans[test.test_point_id or 0])):
            yield _of_photo(test, analysis, scan, group)


def _of_photoset(test: Test, analysis: Analysis, group: str) -> Candidate:
    example = Example(
        name="photoset",
        group=group,
        files={"pair": PAIR},
        sources=analysis.input_hashes,
        tags=_tags(test),
    )
    return _candidate(test, example, pair=artefact_file(test.project_id, analysis.artefacts[PAIR]))


def _of_photo(test: Test, analysis: Analysis, scanned: Analysed, group: str) -> Candidate:
    scan, scan_analysis = scanned
    suffix = PurePath(test.submission.name if test.submission else "").suffix.lower()
    given = analysis.settings
    example = Example(
        name="photo",
        group=group,
        files={"photo": f"photo{suffix if suffix in PHOTO_SUFFIXES else '.jpg'}", "scan": HEIGHTS},
        sources=[*analysis.input_hashes, *scan_analysis.input_hashes],
        tags=_tags(test) or _tags(scan),
        facts={name: given[name] for name in ("width_mm", "scale_bar_mm") if name in given},
    )
    return _candidate(
        test,
        example,
        photo=original_file(test.project_id, analysis.input_hashes[0]),
        scan=artefact_file(scan.project_id, scan_analysis.artefacts[HEIGHTS]),
    )


def _candidate(test: Test, example: Example, **files: Stored) -> Candidate:
    return Candidate(example, files, test.project_id, test.pk, test.name)


def _nearest(photo: Test, scans: list[Analysed]) -> Analysed | None:
    def days(scan: Analysed) -> int:
        one, other = photo.tested_on, scan[0].tested_on
        return abs((one - other).days) if one and other else REACH.point_days

    return min((scan for scan in scans if days(scan) <= REACH.point_days), key=days, default=None)


def _tags(test: Test) -> dict[str, str]:
    if test.mix is None:
        return {}
    size = {"mix size": f"{test.mix.nominal_size_mm:g} mm"} if test.mix.nominal_size_mm else {}
    return {"mix type": test.mix.kind, **size}


TRAINABLE = Trainable(
    learner=LEARNER,
    label="Texture from one photo",
    candidates=candidates,
    advice="Every photoset is an example. So is a photo with a scan at the same test point.",
    validation_route="photo-agreement",
)
