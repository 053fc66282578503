"""Turns the alignments that a job read from a file into sites."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project, Site
from roadqa.projects.names import name_words
from roadqa.projects.sites import create_site
from roadqa.results.artefacts import artefact_file
from roadqa.results.models import Submission
from roadqa.storage.files import Stored
from roadqa.workspace.roads.changes import changing_road, read_afresh
from roadqa.workspace.roads.geometry import set_geometry, take_line
from roadqa.workspace.roads.sites import check_name
from workers.contract import Notice
from workers.geometry.alignment import Alignment
from workers.geometry.centreline import Centreline
from workers.geometry.stations import END_TOLERANCE_M
from workers.refusals import NeedsAnswer, Refusal

# As the coordinate system, this keeps the chainage and leaves the site off the map.
NO_CRS = "none"
MOST_SITES_AT_ONCE = 1000
LONGEST_NAME = 200
WAITS = Notice(
    "waits_for_manager",
    "Only a manager may change the road. The file is kept, and waits for one on the Road page.",
)


@dataclass(frozen=True)
class Choice:
    """An alignment becomes a new site called `name`, or gives its geometry to `site`."""

    alignment: str
    name: str = ""
    site: Site | None = None
    keep_length: bool | None = None


def alignments_of(
    submission: Submission, artefacts: dict[str, str] | None = None
) -> dict[str, Alignment]:
    artefacts = artefacts or (submission.result or {}).get("artefacts", {})
    if "alignments.json" not in artefacts:
        raise Refusal("not_read", f"{submission} has not been read yet. See it under Files.")
    return _read(artefact_file(submission.project_id, artefacts["alignments.json"]))


@lru_cache(maxsize=2)
def _read(file: Stored) -> dict[str, Alignment]:
    kept = json.loads(file.local_path().read_bytes())
    return {each["name"]: Alignment.from_json(each) for each in kept}


def sites_from(submission: Submission) -> QuerySet[Site]:
    return submission.project.sites.filter(file_fingerprint=submission.fingerprint)


def waiting_files(project: Project) -> QuerySet[Submission]:
    """Those that were read and never imported. One whose site has since gone does not nag."""
    read = project.submissions.filter(method="road", job__state=Job.State.SUCCEEDED)
    on_the_road = project.sites.values("file_fingerprint")
    return read.exclude(result__inferred__has_key="site").exclude(fingerprint__in=on_the_road)


def import_alignments(
    submission: Submission,
    user: User | None,
    choices: Sequence[Choice],
    crs: str = "",
    artefacts: dict[str, str] | None = None,
) -> list[Site]:
    """All or nothing. A blank `crs` is the file's own."""
    alignments = alignments_of(submission, artefacts)
    _check_choices(choices, alignments)
    placed = [place(alignments[choice.alignment], crs) for choice in choices]
    with changing_road(submission.project, user) as changed:
        importer = _Importer(submission)
        for choice, (alignment, line) in zip(choices, placed, strict=True):
            changed.append(importer.take(choice, alignment, line))
        _retire_answers(submission, crs, changed[0])
    return changed


def place(alignment: Alignment, crs: str) -> tuple[Alignment, Centreline | None]:
    if crs.casefold() != NO_CRS:
        placed = alignment.in_crs(crs)
        return placed, placed.centreline()
    if not alignment.has_length:
        raise NeedsAnswer(
            "crs_needed",
            f"Without a coordinate system “{alignment.name}” has no known length: it could be "
            "in metres or in feet. Give the system, or add the site by its chainages.",
            "crs",
        )
    return replace(alignment, crs=None), None


def _retire_answers(submission: Submission, crs: str, site: Site) -> None:
    """A rerun must not bring back a corrected system, nor give the site another alignment."""
    for name in ("site", "keep_length"):
        submission.settings.pop(name, None)
    if submission.settings.get("crs", crs) != crs:
        del submission.settings["crs"]
    if submission.result:
        submission.result["inferred"]["site"] = site.name
        notices = submission.result["warnings"]
        submission.result["warnings"] = [each for each in notices if each["code"] != WAITS.code]
    submission.save(update_fields=["settings", "result"])


def _check_choices(choices: Sequence[Choice], alignments: dict[str, Alignment]) -> None:
    for choice in choices:
        if choice.alignment not in alignments:
            raise ValidationError(f"The file has no readable alignment “{choice.alignment}”.")
    targets = [choice.site for choice in choices if choice.site]
    if len(set(targets)) < len(targets):
        raise ValidationError("Two alignments are set to replace one site. A site is one line.")


class _Importer:
    def __init__(self, submission: Submission):
        self.submission = submission
        sites = list(submission.project.sites.all())
        self.by_name = {name_words(site.name): site for site in sites}
        self.by_alignment = {
            site.file_alignment: site
            for site in sites
            if site.file_fingerprint == submission.fingerprint
        }

    def take(self, choice: Choice, alignment: Alignment, line: Centreline | None) -> Site:
        alignment = _without_stray_equations(alignment)
        if choice.site:
            site = self._replace(choice.site, alignment, line, choice.keep_length)
        else:
            site = self._create(choice.name or alignment.name[:LONGEST_NAME], alignment, line)
        site.crs, site.file_alignment = alignment.crs or "", alignment.name
        site.file_name, site.file_fingerprint = self.submission.name, self.submission.fingerprint
        if alignment.unit in Site.Foot.values and (alignment.is_design or not choice.site):
            site.foot = alignment.unit
        site.save(update_fields=["crs", "foot", "file_name", "file_fingerprint", "file_alignment"])
        self.by_name[name_words(site.name)] = self.by_alignment[alignment.name] = site
        return site

    def _create(self, name: str, alignment: Alignment, line: Centreline | None) -> Site:
        if made := self.by_alignment.get(alignment.name):
            raise ValidationError(f"“{alignment.name}” is already imported, as the site “{made}”.")
        check_name(name, filter(None, [self.by_name.get(name_words(name))]))
        return create_site(self.submission.project, name, alignment.stationing, line)

    def _replace(
        self, site: Site, alignment: Alignment, line: Centreline | None, keep_length: bool | None
    ) -> Site:
        read_afresh(site)
        if line is None and site.centreline:
            raise ValidationError(
                f"“{site}” is on the map, and would lose its centreline. Choose a coordinate "
                "system, or make a new site."
            )
        if alignment.is_design or line is None:
            set_geometry(site, alignment.stationing, line)
        else:
            take_line(site, line, keep_length)
        return site


def _without_stray_equations(alignment: Alignment) -> Alignment:
    """Those off the line have no effect on its stations."""
    reach_m = alignment.length_m + END_TOLERANCE_M
    kept = tuple(each for each in alignment.stationing.equations if 0 <= each.distance_m <= reach_m)
    return replace(alignment, stationing=replace(alignment.stationing, equations=kept))
