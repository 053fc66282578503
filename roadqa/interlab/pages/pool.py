"""Exploring the pool, its shared lists and its model."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.interlab import exploring, exports, lists, shared_models
from roadqa.interlab.access import ConsortiumRequest, Seat, consortium_page
from roadqa.interlab.api.serializers import PoolFilters
from roadqa.interlab.effects import additive_effects
from roadqa.interlab.models import Term
from roadqa.interlab.pages import drawing
from roadqa.ui.feedback import announced
from workers.coating.learning.spec import LEARNER
from workers.refusals import Refusal

VIEWS = {
    "matrix": "Matrix",
    "distribution": "Distribution",
    "additives": "Additives",
    "records": "Records",
    "gallery": "Gallery",
}
PICKERS = {"aggregate": "Aggregate", "source": "Source", "binder": "Binder"}
PAGE_ROWS, PAGE_IMAGES, MOST_OPTIONS = 50, 24, 500


def _search(request: ConsortiumRequest, seat: Seat, **fixed: Any) -> exploring.Search:
    """A filter that cannot be read is named, and the others still apply."""
    given = {name: it for name, it in request.GET.items() if it}
    if not (filters := PoolFilters(data=given)).is_valid():
        for name, faults in filters.errors.items():
            messages.error(request, f"{name.replace('_', ' ').capitalize()}: {faults[0]}")
        filters = PoolFilters(data={n: it for n, it in given.items() if n not in filters.errors})
        filters.is_valid()
    return exploring.Search(seat, filters.validated_data | fixed)


@consortium_page()
def explore(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    view = request.GET.get("view", "") if request.GET.get("view") in VIEWS else "matrix"
    search = _search(request, seat, **({"with_images": True} if view == "gallery" else {}))
    context: dict[str, Any] = {"tab": "explore", "view": view, "views": VIEWS}
    context |= {
        "filters": search.filters,
        "total": len(search.pool.records),
        **_answer(request, search, view),
    }
    pickers = PICKERS | (
        {} if "answer" in context else {"protocol": "Test", "treatment": "Additive"}
    )
    context["pickers"] = [_picker(search, *each) for each in pickers.items()]
    return render(request, "interlab/explore.html", context)


def _picker(search: exploring.Search, name: str, label: str) -> dict[str, Any]:
    chosen = search.filters.get(name, "")
    options = dict.fromkeys(filter(None, [*search.pool.names(name)[:MOST_OPTIONS], chosen]))
    return {"name": name, "label": label, "chosen": chosen, "options": options}


def _answer(request: ConsortiumRequest, search: Any, view: str) -> dict[str, Any]:
    if view == "matrix":
        answer = exploring.matrix(search)
        return {"answer": answer, **drawing.laid_out_matrix(answer, request.GET)}
    if view == "distribution":
        answer = exploring.distribution(search)
        return {"answer": answer, **drawing.laid_out_distribution(answer)}
    if view == "additives":
        answer = additive_effects(search)
        return {"answer": answer, **drawing.laid_out_effects(answer)}
    pages = Paginator(search, PAGE_IMAGES if view == "gallery" else PAGE_ROWS)
    return {"page": pages.get_page(request.GET.get("page"))}


@consortium_page()
def export(request: ConsortiumRequest, seat: Seat, ending: str) -> HttpResponseBase:
    try:
        return exports.response(seat.consortium, _search(request, seat).records(), ending)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return redirect("pool", seat.consortium.pk)


@consortium_page()
def shared_lists(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    kinds = dict(Term.Kind.choices)
    kind = request.GET["kind"] if request.GET.get("kind") in kinds else Term.Kind.AGGREGATE.value
    if request.method == "POST":
        _change_list(request, seat, kind)
        return redirect(request.get_full_path())
    context = {"kinds": kinds, "kind": kind, "entries": lists.entries_of(seat.consortium, kind)}
    return render(request, "interlab/lists.html", context)


def _change_list(request: ConsortiumRequest, seat: Seat, kind: str) -> None:
    name = request.POST.get("name", "")[:100]
    with announced(request, "The list is changed."):
        if "into" in request.POST:
            lists.merge_entries(seat, kind, name, request.POST["into"])
        elif "separate" in request.POST:
            lists.separate_entry(seat, kind, request.POST["separate"])
        else:
            lists.add_entry(seat, kind, name)


@consortium_page()
def models(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    if request.method == "POST":
        with announced(request, "Training has started."):
            settings = {"segmenter": request.POST.get("segmenter", "xgboost")}
            shared_models.start_training(seat, settings)
        return redirect("pool-models", seat.consortium.pk)
    trained = seat.consortium.shared_models.select_related("job")
    described = [_with_metrics(shared_models.described(model)) for model in trained]
    labelled = shared_models.labelled(seat)
    context = {
        "models": described,
        "is_training": any(each["state"] == "training" for each in described),
        "trays": len(labelled),
        "laboratories": labelled["laboratory"].n_unique(),
    }
    return render(request, "interlab/models.html", context)


def _with_metrics(model: dict[str, Any]) -> dict[str, Any]:
    figures = model["figures"]
    return model | {
        "metrics": [(it, figures[it.key]) for it in LEARNER.metrics if it.key in figures]
    }


@consortium_page(write="member")
@require_POST
def take_model(request: ConsortiumRequest, seat: Seat, number: int) -> HttpResponse:
    model = get_object_or_404(seat.consortium.shared_models, number=number)
    with announced(request, "It is being added to your models. Validate it, and then promote it."):
        return redirect("models-of", shared_models.take_model(seat, model).project_id, "coating")
    return redirect("pool-models", seat.consortium.pk)
