"""The Review page, and marking a retest."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet
from django.db.models.functions import Abs
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST

from roadqa.notices.sending import managers_of
from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.models import Project
from roadqa.results.models import Test
from roadqa.results.records.backdrop import Backdrop
from roadqa.results.records.changing import selected_tests, way_back
from roadqa.results.records.evidence import detailed
from roadqa.results.records.facts import date_label, start_label
from roadqa.results.records.figures import method_label
from roadqa.results.records.rows import entry_of, table_of
from roadqa.results.review import reviewing
from roadqa.results.review.retests import mark_retest
from roadqa.ui.feedback import announced, refusals_on

PAGE_SIZE = 100
MOST_OFFERED = 100


class ReviewForm(forms.Form):
    act = forms.ChoiceField(choices=[(it, it) for it in ("approve", "approve_all", "send_back")])
    seen_at = forms.DateTimeField()
    reason = forms.CharField(max_length=2000, required=False)
    test = forms.ModelMultipleChoiceField(Test.objects.none(), required=False)

    def __init__(self, data: Any, project: Project):
        super().__init__(data)
        self.fields["test"].queryset = project.tests.all()  # type: ignore[attr-defined]


class TestChoice(forms.ModelChoiceField):
    def label_from_instance(self, test: Any) -> str:
        place = test.site_id and start_label(test)
        parts = (test.name, place, date_label(test.tested_on), method_label(test))
        return " · ".join(filter(None, parts))


class RetestForm(forms.Form):
    first = TestChoice(
        Test.objects.none(), label="Retest of", required=False, empty_label="It is not a retest"
    )

    def __init__(self, data: Any, retest: Test):
        super().__init__(data, initial={"first": retest.retest_of_id})
        alike = detailed(retest.project).filter(method=retest.method)
        others = alike.filter(site=retest.site_id).exclude(pk=retest.pk)
        away = Abs(F("distance_m") - (retest.distance_m or 0)).asc(nulls_last=True)
        nearest = others.order_by(away, "-pk").values_list("pk", flat=True)[:MOST_OFFERED]
        offered = alike.filter(pk__in=[*nearest, retest.retest_of_id or 0]).order_by(away, "-pk")
        self.fields["first"].queryset = offered  # type: ignore[attr-defined]


@project_page()
def review(request: ProjectRequest, project: Project) -> HttpResponse:
    seen_at, form = timezone.now(), ReviewForm(request.POST or None, project)
    listed = _listed(request, project)
    if form.is_valid():
        with refusals_on(form):
            messages.success(request, _act(request, listed, **form.cleaned_data))
            return redirect(way_back(request) if "next" in request.GET else request.path)
    mine = _reviewable(request, listed)
    # One's own results would otherwise bury those that one can act on.
    is_mine = ExpressionWrapper(Q(pk__in=mine.values("pk")), BooleanField())
    in_order = listed.select_related("created_by").order_by(is_mine.desc(), "pk")
    page = Paginator(in_order, PAGE_SIZE).get_page(request.GET.get("page"))
    backdrop = Backdrop.of(project)
    table = table_of([entry_of(test, backdrop) for test in page], backdrop)
    context = {
        "project": project,
        "form": form,
        "page": page,
        "seen_at": seen_at.isoformat(),
        "reviewable": set(mine.filter(pk__in=[it.pk for it in page]).values_list("pk", flat=True)),
        "reviewable_count": (reviewable_count := mine.count()),
        "own_count": listed.needing_approval().count() - reviewable_count,
        "is_only_manager": _is_only_manager(request),
        "is_asked": any(project.needs_approval or test.is_claimed for test in page),
        "ticked": [test.pk for test in getattr(form, "cleaned_data", {}).get("test", ())],
        "is_selection": _is_selection(request),
        "returned_count": project.tests.current().filter(review_state="returned").count(),
    }
    return render(request, "review/queue.html", context | table)


def _is_selection(request: ProjectRequest) -> bool:
    return bool({"id", "all"} & request.GET.keys())


def _listed(request: ProjectRequest, project: Project) -> Any:
    """What was ticked in the Tests list, or else all that is waiting."""
    tests: Any = detailed(project).order_by("pk")
    if _is_selection(request):
        return tests.current().filter(pk__in=[it.pk for it in selected_tests(request, project)])
    return tests.awaiting_review()


def _reviewable(request: ProjectRequest, listed: Any) -> QuerySet[Test]:
    return listed.needing_approval().by_others_than(request.user)


def _is_only_manager(request: ProjectRequest) -> bool:
    others = managers_of(request.access.project).exclude(pk=request.user.pk)
    return request.access.can_manage and not others.exists()


def _act(request: ProjectRequest, listed: Any, act: str, test: Any, **given: Any) -> str:
    chosen = _reviewable(request, listed) if act == "approve_all" else test
    ids = list(chosen.values_list("pk", flat=True))
    if act == "send_back":
        count = reviewing.send_back(request.access, ids, **given)
        return f"Sent back {count:,} result{pluralize(count)}."
    count = reviewing.approve(request.access, ids, given["seen_at"])
    return f"Approved {count:,} result{pluralize(count)}."


@project_page()
def setting(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method != "POST":
        unreviewed = project.tests.counting().filter(review_state=Test.ReviewState.SUBMITTED)
        context = {
            "project": project,
            "unreviewed_count": unreviewed.count(),
            "is_only_manager": _is_only_manager(request),
        }
        return render(request, "review/setting.html", context)
    reviewing.set_needs_approval(request.access, "needs_approval" in request.POST)
    rule = "only once approved" if project.needs_approval else "as soon as they are recorded"
    messages.success(request, f"Results count {rule}.")
    return redirect(request.path)


@technicians_page
@require_POST
def submit_again(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    test = get_object_or_404(project.tests, pk=test_id)
    with announced(request, f"{test} is submitted again."):
        reviewing.submit_again(request.access, test)
    return redirect(way_back(request, test))


@technicians_page
def retest(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    test = get_object_or_404(project.tests, pk=test_id)
    form, back = RetestForm(request.POST or None, test), way_back(request, test)
    if form.is_valid():
        with refusals_on(form):
            mark_retest(test, form.cleaned_data["first"], request.user)
            return redirect(back)
    return render(request, "review/retest.html", {"test": test, "form": form, "back": back})
