"""`photoset` and `photo` in the app: each submission is one test."""

from dataclasses import replace
from pathlib import PurePath

from roadqa.projects.models import Source, TestPoint
from roadqa.projects.names import name_words
from roadqa.results.describing import is_elsewhere
from roadqa.results.details import Details
from roadqa.results.findings import Analysed, Finding, Value
from roadqa.results.models import Submission, Test
from roadqa.results.recording import record_submission
from roadqa.results.registry import Method
from roadqa.specimens.defaults import project_defaults
from roadqa.specimens.photos import replacing
from roadqa.specimens.photos.correcting import apply_validation, uncertainty_of
from roadqa.specimens.photos.naming import point_named
from roadqa.specimens.photos.thumbnails import keep_thumbnails
from workers.contract import MethodSpec, Notice
from workers.texture.photo.spec import SPEC as PHOTO_SPEC
from workers.texture.photoset.spec import SPEC as PHOTOSET_SPEC
from workers.texture.surface.settings import SURFACE_QUANTITIES

NO_FIX = {"latitude": None, "longitude": None, "accuracy_m": None}


def store_photoset(submission: Submission, analysed: Analysed) -> list[Notice]:
    notices = store_photo(submission, analysed)
    if submission.current_tests().exists():
        notices += replacing.take_over(submission)
    return notices


def store_photo(submission: Submission, analysed: Analysed) -> list[Notice]:
    """How well the photos matched is evidence for the test, and nothing to map along the road."""
    values, paths = analysed.outcome.values, _paths(submission)
    keys = [quantity.key for quantity in SURFACE_QUANTITIES if quantity.key in values]
    finding = Finding(
        key="photos",
        name=_name(paths[0]),
        shape=Test.Shape.POINT,
        details=_details(submission, paths),
        values=values,
        measurements=[Value(key, values[key], uncertainty_of(key, analysed)) for key in keys],
        warnings=analysed.outcome.warnings,
    )
    return record_submission(submission, analysed, [finding])


def _name(path: str) -> str:
    """With its folder, since each spot's photos may be numbered from one."""
    return path.removesuffix(PurePath(path).suffix).removeprefix("/")


def _details(submission: Submission, paths: list[str]) -> Details:
    """A test point's own place is better than a phone's fix, unless the two contradict."""
    given, points = Details(**submission.details), list(submission.project.test_points.all())
    name = given.point or point_named(paths, [point.name for point in points])
    stated = Details.among(submission.facts | {"point": name})
    point = next((each for each in points if name_words(each.name) == name_words(name)), None)
    if point and _stands_for_fix(point, stated):
        stated = stated.model_copy(update=NO_FIX)
    return given.over(stated)


def _stands_for_fix(point: TestPoint, stated: Details) -> bool:
    fix = Test(
        source=Source.GPS, lon=stated.longitude, lat=stated.latitude, accuracy_m=stated.accuracy_m
    )
    return point.lon is not None and not is_elsewhere(fix, point)


def _paths(submission: Submission) -> list[str]:
    folders = dict(submission.photos.values_list("upload", "folder"))
    return [f"{folders.get(file.upload_id, '')}/{file.name}" for file in submission.files.all()]


def _method(spec: MethodSpec) -> Method:
    return Method(
        spec=spec,
        store=store_photo,
        project_settings=lambda submission: project_defaults(submission.project, spec),
        evidence_template="specimens/evidence/photos.html",
        is_slow=True,
        prepare=keep_thumbnails,
        check_reinstating=replacing.refuse_counting_twice,
    )


PHOTOSET = replace(_method(PHOTOSET_SPEC), store=store_photoset)
PHOTO = replace(_method(PHOTO_SPEC), apply_validation=apply_validation)
