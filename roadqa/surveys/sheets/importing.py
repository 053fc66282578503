"""Checking a sheet's rows against the project, and importing them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.template.defaultfilters import pluralize
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.jobs.events import publish
from roadqa.projects.models import Mix, Project, Role
from roadqa.projects.names import name_words
from roadqa.results.models import Submission
from roadqa.surveys import paving, planning
from roadqa.surveys.changes import changing_works
from roadqa.surveys.models import PavingRecord, PlanItem, Sheet
from roadqa.surveys.sheets.naming import Names, Unknown, distance_m
from workers.refusals import Refusal

ROLES = {"paving": Role.TECHNICIAN, "plan": Role.MANAGER}
FAULTS_NAMED = 5


@dataclass
class CheckedRow:
    read: dict[str, Any]
    faults: list[str]
    drafts: list[Any] = field(default_factory=list)
    # Of a paving record: new, correction or recorded.
    standing: str = "new"

    @property
    def place(self) -> str:
        return self.read["place"]


@dataclass
class Preview:
    rows: list[CheckedRow] = field(default_factory=list)
    # Names that match nothing, by "kind:text".
    unknowns: dict[str, Unknown] = field(default_factory=dict)
    # Those that were taken as in an earlier import, each with its meaning.
    recalled: dict[str, tuple[Unknown, str]] = field(default_factory=dict)
    # Current rows from an earlier import of this sheet, which it no longer gives.
    outdated: list[PavingRecord] = field(default_factory=list)

    @property
    def faulty(self) -> list[CheckedRow]:
        return [row for row in self.rows if row.faults]

    @property
    def wanted(self) -> list[CheckedRow]:
        return [row for row in self.rows if not row.faults and row.standing != "recorded"]


def keep_rows(submission: Submission, rows: list[dict[str, Any]]) -> Sheet:
    """Read again, an imported sheet waits only if its rows differ. What it recorded stands."""
    sheet, _ = Sheet.objects.get_or_create(submission=submission)
    if sheet.imported_at is None or sheet.rows != rows:
        sheet.rows, sheet.outcome = rows, ""
        sheet.imported_at = sheet.imported_at if submission.method == "paving" else None
        sheet.save()
    return sheet


def preview_of(sheet: Sheet, answers: Mapping[str, str]) -> Preview:
    submission, preview = sheet.submission, Preview()
    project, is_plan = submission.project, submission.method == "plan"
    names, claims = Names(project, answers, is_plan), planning.Claims()
    mixes = {name_words(mix.name): mix for mix in project.mixes.all()}
    for read in sheet.rows:
        preview.rows.append(row := CheckedRow(read, list(read["faults"])))
        try:
            if not row.faults:
                where = _where(names, read, submission.details)
                row.drafts = (
                    _planned(where, read, claims) if is_plan else _paved(where, read, mixes)
                )
        except ValidationError as error:
            row.faults = error.messages
            if isinstance(error, Unknown):
                preview.unknowns.setdefault(f"{error.kind}:{error.text}", error)
    preview.recalled = {key: (it, names.earlier[key]) for key, it in names.recalled.items()}
    if not is_plan:
        unmatched = _match_recorded(project, preview.rows)
        preview.outdated = [each for each in unmatched if each.submission_id == submission.pk]
    return preview


def import_sheet(
    sheet: Sheet,
    user: User | None,
    answers: Mapping[str, str] | None = None,
    skip_faults: bool = False,
    revise_on: dt.date | None = None,
    keep_others: bool = False,
) -> None:
    """A plan replaces the rows of the sites that it names, unless `keep_others` is set.

    With `revise_on` it does so in a new revision, and otherwise in the latest.
    """
    submission, project = sheet.submission, sheet.submission.project
    with changing_works(project):
        preview = preview_of(sheet, answers or {})
        if preview.faulty and not skip_faults:
            raise _has_faults(sheet, preview.faulty)
        drafts = [draft for row in preview.wanted for draft in row.drafts]
        if drafts and preview.outdated:
            raise _read_otherwise(sheet, preview.outdated)
        if submission.method == "paving":
            _add_paving(sheet, user, drafts)
        elif drafts:
            _add_plan(sheet, user, drafts, revise_on, keep_others)
        sheet.meanings |= answers or {}
        _settle(sheet, timezone.now(), _outcome(preview))


def set_aside(sheet: Sheet, user: User) -> None:
    """It stops waiting. A paving record's rows are withdrawn, and those it corrected come back."""
    with changing_works(sheet.submission.project):
        if sheet.imported_at and sheet.submission.method == "plan":
            raise Refusal("plan_imported", "To take a plan back, discard its revision.")
        count = paving.withdraw_import(sheet.submission, user)
        _settle(
            sheet, None, f"{count:,} row{pluralize(count)} withdrawn." if count else "Set aside."
        )


def _settle(sheet: Sheet, imported_at: dt.datetime | None, outcome: str) -> None:
    sheet.imported_at, sheet.outcome = imported_at, outcome
    sheet.save(update_fields=["imported_at", "outcome", "meanings"])
    # The Files page and the tray show the outcome.
    publish(sheet.submission.project_id, "results", tests=[])


def _where(names: Names, read: dict[str, Any], details: dict[str, Any]) -> tuple[Any, ...]:
    site = names.site(read["site"] or details.get("site", ""))
    layer = names.layer(site, read["layer"])
    lanes = names.lanes(site, read["lane"] or details.get("lane", ""))
    return layer, lanes, distance_m(site, read["from"]), distance_m(site, read["to"])


def _planned(where: tuple[Any, ...], read: dict[str, Any], claims: planning.Claims) -> list[Any]:
    drafts = planning.drafts_of(
        *where, *(dt.date.fromisoformat(read[n]) for n in ("start", "finish"))
    )
    for draft in drafts:
        claims.add(draft)
    return drafts


def _paved(where: tuple[Any, ...], read: dict[str, Any], mixes: dict[Any, Mix]) -> list[Any]:
    name = read["mix"][:100]
    new_mix = Mix(project=where[0].site.project, name=name)
    return paving.drafts_of(
        *where,
        date=dt.date.fromisoformat(read["date"]),
        work=read["work"] or PavingRecord.Work.LAID,
        mix=mixes.setdefault(name_words(name), new_mix) if name else None,
        **{name: read[name] for name in ("width_m", "tonnes", "remarks")},
    )


def _match_recorded(project: Project, rows: list[CheckedRow]) -> list[PavingRecord]:
    """A sheet that grows by the day must count once. Returns the current rows that it lacks."""
    recorded = defaultdict(list)
    for record in _standing(project):
        recorded[_identity(record)].append(record)
    for row in rows:
        had_drafts = bool(row.drafts)
        row.drafts = [
            each for each in row.drafts if not _take_twin(each, recorded[_identity(each)])
        ]
        if had_drafts and not row.drafts:
            row.standing = "recorded"
    for row in rows:
        for draft in row.drafts:
            earlier = recorded[_identity(draft)]
            if earlier and earlier[0].state == PavingRecord.State.CURRENT:
                draft.corrects, row.standing = earlier.pop(0), "correction"
    left = (each for alike in recorded.values() for each in alike)
    return [each for each in left if each.state == PavingRecord.State.CURRENT]


def _standing(project: Project) -> list[PavingRecord]:
    """Current rows, then imported ones that a person ended, which a sheet must not bring back."""
    records = PavingRecord.objects.filter(project=project).select_related("layer")
    by_sheets = records.filter(corrects__isnull=False, submission__isnull=False).values("corrects")
    ended = records.filter(submission__sheet__imported_at__isnull=False).exclude(pk__in=by_sheets)
    ended = ended.exclude(state=PavingRecord.State.CURRENT).exclude(reason=paving.TAKEN_BACK)
    return [*records.current(), *ended]


def _take_twin(draft: PavingRecord, earlier: list[PavingRecord]) -> bool:
    twin = next((each for each in earlier if _amounts(each) == _amounts(draft)), None)
    if twin:
        earlier.remove(twin)
    return twin is not None


def _identity(record: PavingRecord) -> tuple[Any, ...]:
    ends_m = round(record.from_m, 2), round(record.to_m, 2)
    return record.date, record.layer_id, record.lane_id, record.work, *ends_m


def _amounts(record: PavingRecord) -> tuple[Any, ...]:
    is_new_mix = record.mix_id is None and record.mix is not None
    return round(record.width_m or 0, 3), round(record.tonnes or 0, 3), record.mix_id, is_new_mix


def _add_paving(sheet: Sheet, user: User | None, drafts: list[PavingRecord]) -> None:
    for draft in drafts:
        draft.submission = sheet.submission
        if draft.mix and draft.mix.pk is None:
            draft.mix.save()
    paving.add_records(sheet.submission.project, user, drafts)


def _add_plan(
    sheet: Sheet, user: User | None, drafts: list[PlanItem], revise_on: dt.date | None, keep: bool
) -> None:
    project = sheet.submission.project
    if revise_on and project.plan_revisions.exists():
        planning.revise_plan(project, user, revise_on, f"Imported from {sheet}"[:500])
    latest, sites = project.plan_revisions.last(), {draft.layer.site_id for draft in drafts}
    replaced = list(latest.items.filter(layer__site__in=sites)) if latest and not keep else []
    planning.change_plan(project, user, drafts, replaced)


def _has_faults(sheet: Sheet, faulty: list[CheckedRow]) -> Refusal:
    named = " ".join(f"{row.place}: {' '.join(row.faults)}" for row in faulty[:FAULTS_NAMED])
    count = f"{len(faulty):,} row{pluralize(faulty)}"
    return Refusal("bad_rows", f"Nothing was imported, for faults in {count} of {sheet}. {named}")


def _read_otherwise(sheet: Sheet, outdated: list[PavingRecord]) -> Refusal:
    return Refusal(
        "imported_otherwise",
        f"{sheet} was read differently when it was imported, so work such as {outdated[0].label} "
        "would count twice. Take that import back first.",
    )


def _outcome(preview: Preview) -> str:
    sound = [row.standing for row in preview.rows if not row.faults]
    counts: Iterable[tuple[int, str]] = (
        (sound.count("new"), "added"),
        (sound.count("correction"), "corrected"),
        (sound.count("recorded"), "already recorded"),
        (len(preview.faulty), "left out for faults"),
    )
    return ", ".join(f"{n:,} row{pluralize(n)} {what}" for n, what in counts if n) + "."
