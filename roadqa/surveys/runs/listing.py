"""A project's surveys and how far each has come, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet

from roadqa.jobs.models import Job
from roadqa.projects.models import Project
from roadqa.projects.road import station_label
from roadqa.results.models import Analysis, Submission, Test
from roadqa.surveys.models import ConfirmedSurvey

STATES = {
    "analysing": ("Analysing", "info"),
    "needs_answer": ("Needs an answer", "warn"),
    "refused": ("Not read", "bad"),
    "retracted": ("Retracted", ""),
    "to_confirm": ("To confirm", "warn"),
    "confirmed": ("Confirmed", "good"),
}


@dataclass
class Row:
    """A pass, or a log that has none yet."""

    submission: Submission
    test: Test | None = None
    confirmed_m: tuple[float, float] | None = None

    @property
    def number(self) -> int:
        return int(self.test.key.split()[-1]) if self.test else 1

    @property
    def state(self) -> str:
        job = self.submission.job
        if job and job.is_active:
            return "analysing"
        if job and job.state == Job.State.NEEDS_ANSWER:
            return "needs_answer"
        if self.test is None:
            return "refused"
        if not self.test.is_current:
            return "retracted"
        return "confirmed" if self.confirmed_m else "to_confirm"

    @property
    def badge(self) -> tuple[str, str]:
        return STATES[self.state]

    @property
    def chainage(self) -> str:
        if not (self.confirmed_m and self.test and (site := self.test.site)):
            return ""
        return " to ".join(station_label(site, end_m, 0) for end_m in self.confirmed_m)


def surveys_of(project: Project) -> QuerySet[Submission]:
    return project.submissions.filter(method="survey").select_related("job", "rig", "project")


def has_all_passes_confirmed() -> Q:
    """Of a submission."""
    passes = Test.objects.filter(submission=OuterRef("pk")).current()
    confirmed = Exists(ConfirmedSurvey.objects.current().filter(test=OuterRef("pk")))
    return Q(method="survey") & Q(Exists(passes)) & ~Q(Exists(passes.exclude(confirmed)))


def rows_of(submissions: Iterable[Submission]) -> list[Row]:
    chosen = list(submissions)
    tests = Test.objects.filter(submission__in=chosen, method="survey").order_by("pk")
    tests = tests.exclude(analysis__state=Analysis.State.SUPERSEDED)
    confirmed = ConfirmedSurvey.objects.current().filter(test__submission__in=chosen)
    ends = confirmed.values_list("test").annotate(Min("extents__from_m"), Max("extents__to_m"))
    spans = {test_id: (from_m, to_m) for test_id, from_m, to_m in ends.order_by()}
    passes: dict[int | None, list[Test | None]] = defaultdict(list)
    for test in tests.select_related("analysis", "lane").prefetch_related("site"):
        passes[test.submission_id].append(test)
    return [
        Row(submission, test, spans.get(test.pk) if test else None)
        for submission in chosen
        for test in passes[submission.pk] or [None]
    ]
