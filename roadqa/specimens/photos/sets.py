"""Dropping photos, and turning groups of them into submissions. Pages and the API come here."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, Literal

from django.db import transaction
from django.db.models import QuerySet

from roadqa.accounts.models import User
from roadqa.jobs.events import publish
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Submission
from roadqa.results.registry import METHODS, photo_sorters
from roadqa.results.submitting import checked_details, resubmit, submit
from roadqa.specimens.defaults import project_defaults
from roadqa.specimens.photos import replacing
from roadqa.specimens.photos.models import Photo, PhotoDrop
from roadqa.uploads.models import Upload
from roadqa.uploads.store import plain_name
from workers.contract import MethodSpec
from workers.refusals import Refusal
from workers.texture.photo.spec import SPEC as PHOTO
from workers.texture.photoset.spec import FEWEST_PHOTOS, MOST_PHOTOS
from workers.texture.photoset.spec import SPEC as PHOTOSET

Group = list[Photo]
Regrouping = Literal["join", "separate", "leave_out"]


@transaction.atomic
def add_drop(
    project: Project,
    user: User,
    files: Sequence[tuple[Upload, str]],
    *,
    method: str = "",
    settings: Mapping[str, Any] | None = None,
    details: Mapping[str, Any] | None = None,
) -> PhotoDrop:
    """`files` pairs each upload with its path, of which the name and the last folder are kept."""
    lock_project(project.pk)
    _check_settings(project, method, _given(settings))
    said = checked_details(_given(details))
    paths = {upload.pk: PurePosixPath(path.replace("\\", "/")) for upload, path in files}
    known = set(project.photos.filter(upload__in=paths).values_list("upload", flat=True))
    Photo.objects.bulk_create(_photo(project, pk, paths[pk]) for pk in paths if pk not in known)
    drop = project.photo_drops.create(
        method=method,
        settings=_given(settings),
        details=said,
        known_count=len(known),
        created_by=user,
    )
    drop.photos.set(project.photos.filter(upload__in=paths))
    payload = {"drop": drop.pk}
    drop.job = enqueue(
        "photos", project, payload, label=str(drop), queue=Job.Queue.BATCH, user=user
    )
    drop.save()
    return drop


@transaction.atomic
def amend_drop(drop: PhotoDrop, user: User, settings: Mapping[str, Any]) -> None:
    """Analyses again each of its submissions that this changes. None restores a default."""
    lock_project(drop.project_id)
    drop.refresh_from_db()
    drop.settings = _given({**drop.settings, **settings})
    _check_settings(drop.project, drop.method, drop.settings)
    drop.save()
    for submission in drop.submissions():
        own = _taken_by(METHODS[submission.method or PHOTO.name].spec, settings)
        if _given(submission.settings | own) != submission.settings:
            resubmit(submission, user, settings=own)


@transaction.atomic
def regroup(drop: PhotoDrop, user: User, photo_ids: Sequence[int], how: Regrouping) -> None:
    """What is left of the sets that the photos came from is analysed again without them."""
    lock_project(drop.project_id)
    photos = list(
        photos_in_sets_of(drop).filter(problem__isnull=True).exclude(summary__isnull=True)
    )
    wanted = set(photo_ids)
    chosen = [photo for photo in photos if photo.pk in wanted]
    _refuse_choice(chosen, photo_ids, how)
    sources = {photo.submission_id for photo in chosen} - {None}
    left = defaultdict(list)
    for photo in photos:
        if photo.submission_id in sources and photo.pk not in wanted:
            left[photo.submission_id].append(photo)
    made = {"join": [chosen], "separate": [[photo] for photo in chosen], "leave_out": []}[how]
    touched = [photo.pk for group in (chosen, *left.values()) for photo in group]
    Photo.objects.filter(pk__in=touched).update(is_pinned=True, submission=None)
    form_sets(drop, user, [*left.values(), *made], also_replacing=chosen)


def photos_in_sets_of(drop: PhotoDrop) -> QuerySet[Photo]:
    """Its own, and those from other drops that share a set with them."""
    photos = drop.project.photos.select_related("upload")
    return photos.filter(pk__in=drop.photos.values("pk")) | photos.filter(
        submission__in=drop.submissions()
    )


def form_sets(
    drop: PhotoDrop, user: User, groups: Sequence[Group], also_replacing: Sequence[Photo] = ()
) -> None:
    """Holding the project's lock. Each photo's `submission_id` is still the one that it had."""
    groups = [part for group in groups for part in _as_submitted(group)]
    everyone = [*also_replacing, *(photo for group in groups for photo in group)]
    earlier = drop.project.submissions.in_bulk({photo.submission_id for photo in everyone} - {None})
    heirs = _heirs(groups)
    made = [_submit(drop, user, group, earlier.get(heirs.get(n))) for n, group in enumerate(groups)]
    for pk in earlier.keys() - {submission.pk for submission in made}:
        replacing.replace(earlier[pk], user)
    for submission in made:
        replacing.restore(submission, user)
    publish(drop.project_id, "results", tests=[])


def _as_submitted(group: Group) -> list[Group]:
    is_whole = len(group) >= FEWEST_PHOTOS or group[0].method
    return [group] if is_whole else [[photo] for photo in group]


def _heirs(groups: Sequence[Group]) -> dict[int, int]:
    """By a group's number, the earlier submission of which it has more photos than any other."""
    shares = Counter((n, photo.submission_id) for n, group in enumerate(groups) for photo in group)
    heirs: dict[int, int] = {}
    for (number, pk), _ in shares.most_common():
        if pk is not None and number not in heirs and pk not in heirs.values():
            heirs[number] = pk
    return heirs


def _submit(drop: PhotoDrop, user: User, group: Group, forebear: Submission | None) -> Submission:
    spec = _spec_of(group)
    settings, details = drop.settings, drop.details
    if forebear and {photo.upload_id for photo in group} != _uploads_of(forebear):
        settings, details = forebear.settings | settings, details | replacing.inheritance(forebear)
    files = list(zip([photo.upload for photo in group], _distinct_names(group), strict=True))
    submission, _ = submit(
        drop.project,
        user,
        files,
        method=spec.name,
        settings=_taken_by(spec, settings),
        details=details,
    )
    Photo.objects.filter(pk__in=[photo.pk for photo in group]).update(submission=submission)
    return submission


def _spec_of(group: Group) -> MethodSpec:
    if group[0].method:
        return METHODS[group[0].method].spec
    return PHOTOSET if len(group) > 1 else PHOTO


def _check_settings(project: Project, method: str, settings: dict[str, Any]) -> None:
    if not method:
        PHOTO.parse_settings(project_defaults(project, PHOTO) | settings)
    elif method in photo_sorters():
        METHODS[method].spec.parse_settings(settings)
    else:
        known = ", ".join(photo_sorters())
        raise Refusal("unknown_method", f"Leave the method out, or use one of: {known}.")


def _uploads_of(submission: Submission) -> set[int]:
    return set(submission.files.values_list("upload", flat=True))


def _distinct_names(group: Group) -> list[str]:
    """A phone's browser may call every photo image.jpg, and a message must tell them apart."""
    seen: Counter[str] = Counter()
    names = []
    for photo in group:
        seen[photo.name] += 1
        path, count = PurePosixPath(photo.name), seen[photo.name]
        names.append(plain_name(f"{path.stem} ({count}){path.suffix}") if count > 1 else photo.name)
    return names


def _refuse_choice(chosen: Group, photo_ids: Sequence[int], how: Regrouping) -> None:
    if not chosen or len(chosen) != len(set(photo_ids)):
        raise Refusal("bad_photos", "Choose photos of this batch that have been read and sorted.")
    if how == "join" and len({photo.method for photo in chosen}) > 1:
        raise Refusal("bad_set", "These photos are of different kinds of test. Choose one kind.")
    if how == "join" and not chosen[0].method and not FEWEST_PHOTOS <= len(chosen) <= MOST_PHOTOS:
        raise Refusal(
            "bad_set",
            f"A set is {FEWEST_PHOTOS} to {MOST_PHOTOS} photos of one spot, and you chose "
            f"{len(chosen)}.",
        )


def _photo(project: Project, upload_id: int, path: PurePosixPath) -> Photo:
    folder = plain_name(path.parent.name) if path.parent.name else ""
    return Photo(project=project, upload_id=upload_id, name=plain_name(path.name), folder=folder)


def _taken_by(spec: MethodSpec, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: it for name, it in settings.items() if name in spec.settings.model_fields}


def _given(values: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: value for name, value in (values or {}).items() if value is not None}
