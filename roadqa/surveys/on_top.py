"""Today's layer on top, for the project's map and strip chart."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from roadqa.projects.models import Layer, Project
from roadqa.projects.names import name_words
from roadqa.results.classes import ClassLook
from roadqa.results.stretches import Stretch, Stretches
from roadqa.surveys.asbuilt import works_of
from roadqa.surveys.changes import today
from roadqa.surveys.colours import LayerKey, layer_colours
from roadqa.surveys.models import WorksVersion
from roadqa.web.prepared import fetched, prepared
from workers.contract import Quantity

TOP_LAYER = Quantity("top_layer", "Layer on top", "Layer", "", 0, family="Layers", is_class=True)


def layer_classes(project: Project) -> dict[int, ClassLook]:
    return dict(reversed(_classes(project).values()))


def _classes(project: Project) -> dict[LayerKey, tuple[int, ClassLook]]:
    """Layers of one name are one class, whose id is that of the first."""
    layers = _layers.rows(project.pk)
    firsts = {name_words(each.name): each for each in sorted(layers, key=lambda each: -each.pk)}
    return {
        key: (firsts[key].pk, ClassLook(firsts[key].name, colour))
        for key, colour in layer_colours(layers).items()
    }


@prepared
def _layers(project_id: int) -> QuerySet[Layer]:
    return Layer.objects.filter(site__project=project_id)


def _version(project: Project) -> str:
    return f"{fetched(_token(project.pk))} {today(project)}"


@prepared
def _token(project_id: int) -> QuerySet[WorksVersion, Any]:
    return WorksVersion.objects.filter(project=project_id).values_list("token")


def _find(project: Project) -> Iterator[Stretch]:
    classes = _classes(project)
    for works in (each for each in works_of(project.sites.all()) if each.layers):
        for lane_id in works.road.lanes:
            for each in works.lying(lane_id, today(project)):
                if each.layer and each.to_m > each.from_m:
                    where = works.site.pk, lane_id, each.from_m, each.to_m
                    yield Stretch(*where, classes[name_words(each.layer.name)][0], each.laid_on)


ON_TOP = Stretches(TOP_LAYER, "paving", _version, _find)
