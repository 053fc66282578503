"""How a project reduces its tests. A change applies to later analyses, and offers reruns."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import OuterRef, Q, Subquery
from pydantic import ValidationError as SettingsError

from roadqa.accounts.models import User
from roadqa.jobs.events import publish
from roadqa.jobs.models import Job
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Analysis, Submission
from roadqa.results.registry import METHODS
from roadqa.results.submitting import resubmit
from roadqa.specimens.defaults import project_names
from roadqa.specimens.models import TextureSettings
from workers.contract import Settings
from workers.refusals import Refusal
from workers.texture.frame.settings import FrameSettings
from workers.texture.profile.spec import ProfileSettings
from workers.texture.quantities import BPN
from workers.texture.readings.spec import SPEC as READINGS
from workers.texture.readings.spec import ReadingsSettings

OWN_LINE = ("mtd_intercept_mm", "mtd_slope")
LASER_NAMES = ("mtd_conversion", *OWN_LINE, "reporting_length_m", "spike_factor")
PENDULUM_NAMES = ("temperature_table", "swing_count", "swing_tolerance_bpn")
FRAME_NAMES = ("scale_bar_mm",)
NAMES: dict[type[Settings], tuple[str, ...]] = {
    ProfileSettings: LASER_NAMES,
    ReadingsSettings: PENDULUM_NAMES,
    FrameSettings: FRAME_NAMES,
}


def method_settings(project: Project) -> dict[str, Any]:
    """Every setting, whether the project chose it or not."""
    return _completed(TextureSettings.of(project))


def method_defaults() -> dict[str, Any]:
    return _completed({})


@transaction.atomic
def save_method_settings(project: Project, changes: Mapping[str, Any]) -> None:
    """A setting given as None goes back to its default. No result changes."""
    lock_project(project.pk)
    given = {**TextureSettings.of(project), **changes}
    if given.get("mtd_conversion") != "own":
        given |= dict.fromkeys(OWN_LINE)
    defaults = method_defaults()
    chosen = {name: it for name, it in _completed(given).items() if it != defaults[name]}
    TextureSettings.objects.update_or_create(project=project, defaults={"chosen": chosen})
    # The regression and its map layer follow the conversion at once.
    publish(project.pk, "results", tests=[])


def outdated_files(project: Project) -> list[Submission]:
    """Those analysed with other settings than the project's, unless they were given their own."""
    present = method_settings(project)
    current = Analysis.objects.filter(test__submission=OuterRef("pk"), state=Analysis.State.CURRENT)
    affected = current.filter(~Q(method=READINGS.name) | Q(values__has_key=BPN.key)).order_by()
    files = project.submissions.exclude(job__state__in=Job.ACTIVE_STATES).defer(
        "inspection", "result"
    )
    analysed = files.annotate(used=Subquery(affected.values("settings")[:1]))
    return [file for file in analysed if _differs(file, file.used, present)]


@transaction.atomic
def rerun_outdated_files(project: Project, user: User) -> int:
    lock_project(project.pk)
    files = [file.pk for file in outdated_files(project)]
    for pk in files:
        _rerun(project.submissions.get(pk=pk), user)
    return len(files)


def _rerun(file: Submission, user: User) -> None:
    try:
        resubmit(file, user)
    except Refusal as refusal:
        said = f"{file} has settings of its own that do not fit these. Change them on its page."
        raise Refusal(refusal.code, f"{said} {refusal.message}") from refusal


def _differs(file: Submission, used: dict[str, Any] | None, present: dict[str, Any]) -> bool:
    if used is None or file.method not in METHODS:
        return False
    names = present.keys() & project_names(METHODS[file.method].spec) - file.settings.keys()
    if "mtd_conversion" in file.settings:
        names -= set(OWN_LINE)
    return any(used.get(name) != present[name] for name in names)


def _completed(given: Mapping[str, Any]) -> dict[str, Any]:
    """Checked by the methods' own rules, in the form that an analysis records."""
    completed: dict[str, Any] = {}
    for model, names in NAMES.items():
        try:
            settings = model.model_validate(
                {n: given[n] for n in names if given.get(n) is not None}
            )
        except SettingsError as error:
            raise ValidationError(dict(map(_fault, error.errors()))) from error
        completed |= settings.model_dump(mode="json", include=set(names))
    return completed


def _fault(fault: Mapping[str, Any]) -> tuple[str, str]:
    name = str(fault["loc"][0]) if fault["loc"] else "mtd_conversion"
    message = fault["msg"].removeprefix("Value error, ")
    return name, f"{message[0].upper()}{message[1:]}."
