"""A submission as the tray, the Files list and its own page show it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, cast

from django import forms
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from roadqa.jobs.models import Job
from roadqa.projects.display import shown
from roadqa.projects.models import Project, Site
from roadqa.results.models import Submission, Test
from roadqa.results.records.backdrop import Backdrop
from roadqa.results.records.figures import Figure
from roadqa.results.registry import METHODS
from roadqa.specimens.mappings import proposed_answers
from roadqa.surveys.models import Sheet
from roadqa.surveys.runs.listing import has_all_passes_confirmed
from roadqa.web.prepared import Unread, fetched, prepared
from roadqa.workspace.intake.copies import Copy, copies_in
from roadqa.workspace.intake.questions import Question, question_of
from roadqa.workspace.intake.tallies import CURRENT, Tally, tallies_of
from workers.contract import Quantity

STANDINGS = {
    Job.State.QUEUED: ("Waiting", "info"),
    Job.State.RUNNING: ("Analysing", "info"),
    Job.State.SUCCEEDED: ("Done", "good"),
    Job.State.FAILED: ("Refused", "bad"),
    Job.State.CANCELLED: ("Cancelled", ""),
    Job.State.NEEDS_ANSWER: ("Needs an answer", "warn"),
}
# The file is not at fault, so the same again may succeed.
PASSING_FAULTS = ("internal_error", "out_of_memory", "worker_lost", "too_slow")
UNSHOWN = ("sheet__rows", "job__payload", "created_by__password", "created_by__last_login")


@dataclass(frozen=True)
class Card:
    """Equal ones show alike in the Files list, which reads a card's row only if it is new."""

    row: Unread
    tally: Tally
    backdrop: Backdrop
    # Keeps the ids of its fields apart from those of another card of the same submission.
    scope: str = ""
    # These two are of all the cards, by submission. The Files list never asks.
    find_proposals: Callable[[], dict[int, dict[str, Any]]] = dict
    find_copies: Callable[[], dict[int, list[Copy]]] = dict

    @cached_property
    def submission(self) -> Submission:
        submission = self.row.read()
        submission.project = self.backdrop.project
        return submission

    @property
    def job(self) -> Job:
        return cast(Job, self.submission.job)

    @property
    def quantities(self) -> Mapping[str, Quantity]:
        return self.backdrop.quantities

    @property
    def proposals(self) -> dict[str, Any]:
        return self.find_proposals()[self.submission.pk]

    @property
    def waits_for_import(self) -> bool:
        return vars(self.submission)["waits_for_import"]

    @property
    def shows_sites(self) -> bool:
        """Its summary names the sites made of it, which are no part of the card."""
        return self.row.cell("method") == "road"

    @property
    def kind(self) -> str:
        return (self.submission.inspection or {}).get("kind", "")

    @property
    def is_done(self) -> bool:
        return self.job.state == Job.State.SUCCEEDED

    @property
    def standing(self) -> tuple[str, str]:
        """Its badge's words and tone."""
        if self.is_done and self.waits_for_import:
            return "Not imported", "warn"
        if self.is_done and self.tally.retracted and not self.tally.count:
            return "Retracted", ""
        if self.is_done and self.tally.noted:
            return "Needs a place", "warn"
        return (
            ("Failed", "bad") if self._has_passing_fault else STANDINGS[Job.State(self.job.state)]
        )

    @property
    def copies(self) -> list[Copy]:
        return self.find_copies()[self.submission.pk]

    @property
    def changed_copies(self) -> int:
        return sum(each.is_changed for each in self.copies)

    @property
    def can_retry(self) -> bool:
        return self.job.state == Job.State.CANCELLED or self._has_passing_fault

    @property
    def _has_passing_fault(self) -> bool:
        return self.submission.problem.get("code") in PASSING_FAULTS

    @property
    def is_open(self) -> bool:
        """It is unfinished or unanswered, and so stays in the tray from page to page."""
        is_asking = self.job.state == Job.State.NEEDS_ANSWER or self.waits_for_import
        return self.job.is_active or is_asking or bool(self.question and not self.is_done)

    @property
    def asks_for_mapping(self) -> bool:
        return self.submission.problem.get("setting") == "mapping"

    @property
    def has_columns(self) -> bool:
        method = METHODS.get(self.submission.method)
        is_mapped = method is not None and "mapping" in method.spec.settings.model_fields
        return is_mapped and bool((self.submission.inspection or {}).get("columns"))

    @property
    def summary_template(self) -> str:
        method = METHODS.get(self.submission.method)
        return method.summary_template if method else ""

    @cached_property
    def question(self) -> Question | None:
        return question_of(self.submission)

    @property
    def is_proposed(self) -> bool:
        return self.question is not None and self.question.setting in self.proposals

    @cached_property
    def question_form(self) -> forms.Form | None:
        if self.question is None:
            return None
        auto_id = f"{self.scope}-{self.submission.pk}-%s"
        initial = {name: _as_typed(value) for name, value in self.proposals.items()}
        return self.question.form(self.quantities, auto_id=auto_id, initial=initial)

    @property
    def warnings(self) -> list[dict[str, Any]]:
        return self.submission.result["warnings"] if self.submission.result else []

    @cached_property
    def figures(self) -> list[Figure]:
        if not (result := self.submission.result) or not self.tally.count:
            return []
        ends = {key: [value] for key, value in result["values"].items()}
        ends |= {key: [each["min"], each["max"]] for key, each in result["ranges"].items()}
        return [self._figure(key, ends[key], result) for key in self.quantities if key in ends]

    def _figure(self, key: str, ends: list[float], result: dict[str, Any]) -> Figure:
        display = shown(self.submission.project, self.quantities[key])
        number = " to ".join(dict.fromkeys(map(display.number, ends)))
        note = result["notes"].get(key, "")
        return Figure(self.quantities[key], number, display.unit, result["bases"][key], note)


def submissions_of(project: Project) -> QuerySet[Submission]:
    return project.submissions.select_related("job", "created_by", "sheet").defer("sheet__rows")


def needing_attention(project: Project) -> QuerySet[Submission]:
    return project.submissions.filter(_needs_attention(project.pk))


def attention_count(project: Project) -> int:
    return sum(count for _, count in fetched(_attention_count(project.pk)))


def listed_cards(project: Project, ids: Sequence[int]) -> list[Card]:
    """Of those of these submissions that are the project's, the newest first."""
    if not ids:
        return []
    rows, backdrop = _submissions.unread(project.pk, *ids), Backdrop.of(project)
    tallies = tallies_of(ids, backdrop)
    return [Card(row, tallies.get(row.cell("id"), Tally()), backdrop) for row in rows]


def cards_of(project: Project, ids: Sequence[int], scope: str = "page") -> list[Card]:
    """Unlike listed ones, they can show their questions and copies."""
    proposals = cache(lambda: proposed_answers([card.submission for card in cards]))
    copies = cache(lambda: copies_in(project, [card.submission for card in cards]))
    cards: list[Card] = [
        replace(card, scope=scope, find_proposals=proposals, find_copies=copies)
        for card in listed_cards(project, ids)
    ]
    return cards


@prepared
def _submissions(project_id: int, *ids: int) -> QuerySet[Submission]:
    chosen = Submission.objects.filter(project=project_id, pk__in=ids).exclude(job=None)
    related = chosen.select_related("job", "created_by", "sheet").defer(*UNSHOWN)
    return related.annotate(
        waits_for_import=_waits_for_import(project_id), is_confirmed=has_all_passes_confirmed()
    )


@prepared
def _attention_count(project_id: int) -> QuerySet[Submission, Any]:
    needing = Submission.objects.filter(_needs_attention(project_id), project=project_id)
    return needing.order_by().values_list("project").annotate(Count("pk"))


def _needs_attention(project_id: int) -> Q:
    adrift = Test.objects.filter(CURRENT, submission=OuterRef("pk")).exclude(place_note="")
    can_be_placed = Exists(adrift) & Exists(Site.objects.filter(project=project_id))
    is_stopped = Q(job__state__in=(Job.State.FAILED, Job.State.NEEDS_ANSWER))
    return is_stopped | _waits_for_import(project_id) | can_be_placed


def _waits_for_import(project_id: int) -> Q:
    made = Site.objects.filter(project=project_id, file_fingerprint=OuterRef("fingerprint"))
    sheet = Sheet.objects.filter(submission=OuterRef("pk"), outcome="")
    return (Q(~Exists(made), method="road") | Exists(sheet)) & Q(job__state=Job.State.SUCCEEDED)


def _as_typed(value: Any) -> Any:
    return f"{value:g}" if isinstance(value, float) else value
