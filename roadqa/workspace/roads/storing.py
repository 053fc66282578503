"""Makes a road file's site at once, where the file leaves nothing open. Only workers import it."""

from functools import partial

from django.core.exceptions import ValidationError

from roadqa.jobs.events import publish
from roadqa.projects.access import Access
from roadqa.projects.models import Site
from roadqa.projects.names import name_words
from roadqa.results.findings import Analysed
from roadqa.results.models import Submission
from roadqa.workspace.roads import importing
from roadqa.workspace.roads.importing import NO_CRS, WAITS, Choice
from roadqa.workspace.roads.method import SiteSettings
from workers.contract import Notice, Row
from workers.formats.road_lines import Candidate
from workers.geometry.alignment import Alignment
from workers.geometry.road.method import chosen
from workers.refusals import CannotRead, NeedsAnswer, Refusal

MOST_REFUSALS_KEPT = 200


def store(submission: Submission, analysed: Analysed) -> list[Notice]:
    alignments = importing.alignments_of(submission, analysed.artefacts)
    refusals = _refusals(analysed.outcome.rows)
    if not alignments:
        _build(analysed.outcome.rows[0], alignments)
    # The Road page lists the files that wait, too.
    publish(submission.project_id, "sites", sites=[])
    if not _is_from_manager(submission):
        return [WAITS, *refusals] if submission.accept_proposals else refusals
    try:
        return [*_make_site(submission, analysed, alignments), *refusals]
    except NeedsAnswer:
        # A person answers on the import page, where the lines can be seen on the map.
        if submission.accept_proposals:
            raise
        return refusals


def _make_site(
    submission: Submission, analysed: Analysed, alignments: dict[str, Alignment]
) -> list[Notice]:
    settings = SiteSettings(**analysed.settings)
    rows = analysed.outcome.rows
    candidates = [Candidate(row["name"], partial(_build, row, alignments)) for row in rows]
    alignment = chosen(candidates, settings.name, submission.input_files()[0]).build()
    site = importing.sites_from(submission).filter(file_alignment=alignment.name).first()
    if site is None or _is_given_another_crs(site, alignment, settings):
        site = _import(submission, analysed, alignment, site)
    analysed.outcome.values["length_m"] = site.length_m
    analysed.outcome.inferred["site"] = site.name
    return [each for each in alignment.warnings if each.code != "crs_ignored" or not settings.crs]


def _import(
    submission: Submission, analysed: Analysed, alignment: Alignment, site: Site | None
) -> Site:
    settings = SiteSettings(**analysed.settings)
    _check_crs_known(alignment, settings)
    site = site or _namesake(submission, alignment, settings)
    choice = Choice(alignment.name, settings.site or "", site, settings.keep_length)
    user = submission.job.created_by if submission.job else None
    try:
        return importing.import_alignments(
            submission, user, [choice], settings.crs or "", analysed.artefacts
        )[0]
    except ValidationError as error:
        raise Refusal("cannot_import", " ".join(error.messages)) from error


def _check_crs_known(alignment: Alignment, settings: SiteSettings) -> None:
    try:
        if not settings.crs:
            alignment.in_crs(None)
    except NeedsAnswer as question:
        otherwise = f" Or give “{NO_CRS}” to keep its chainage only, off the map."
        message = question.message + (otherwise if alignment.has_length else "")
        raise NeedsAnswer(question.code, message, "crs") from question


def _namesake(submission: Submission, alignment: Alignment, settings: SiteSettings) -> Site | None:
    words = name_words(settings.site or alignment.name)
    sites = submission.project.sites.all()
    site = next((each for each in sites if name_words(each.name) == words), None)
    if site and not settings.site:
        raise NeedsAnswer(
            "site_exists",
            f"The project already has a site called “{site}”. Give that name to replace its "
            "centreline, or another name to add a site.",
            "site",
        )
    waits_for_line = not settings.site and sites.filter(centreline__isnull=True).exists()
    if (site or waits_for_line) and not submission.accept_proposals:
        raise NeedsAnswer("see_first", "A person sees a line before a site takes it.", "site")
    return site


def _is_given_another_crs(site: Site, alignment: Alignment, settings: SiteSettings) -> bool:
    """That is how a wrong system is put right. A line since redrawn by hand is left alone."""
    if not settings.crs or settings.crs.casefold() == NO_CRS or (site.centreline and not site.crs):
        return False
    return alignment.in_crs(settings.crs).crs != site.crs


def _is_from_manager(submission: Submission) -> bool:
    user = submission.job.created_by if submission.job else None
    return user is not None and Access(user, submission.project).can_manage


def _build(row: Row, alignments: dict[str, Alignment]) -> Alignment:
    if row["refusal"]:
        raise CannotRead(row["refusal"]["code"], row["refusal"]["message"])
    return alignments[row["name"]]


def _refusals(rows: list[Row]) -> list[Notice]:
    messages = [row["refusal"]["message"] for row in rows if row["refusal"]]
    if (more := len(messages) - MOST_REFUSALS_KEPT) > 0:
        messages[MOST_REFUSALS_KEPT:] = [f"{more:,} more alignments could not be read."]
    return [Notice("alignment_refused", message) for message in messages]
