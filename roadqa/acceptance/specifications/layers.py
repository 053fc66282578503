"""A limit for a layer that nothing else names would hold no lot to anything."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError

from roadqa.acceptance.models import Limit
from roadqa.projects.layer_names import LayerNames
from roadqa.projects.models import Project


def settle_layer(limit: Limit, project: Project) -> None:
    """Spells it as the stacks do. Until there is a stack, any name may yet be right."""
    names = LayerNames(project)
    limit.layer = names.as_stacked(limit.layer) or limit.layer
    if names.layers and stray_limits(project, [limit]):
        known = ", ".join(dict.fromkeys(layer.name for layer in names.layers))
        fault = f"No site or lot has a layer “{limit.layer}”. Choose from {known}, or add it first."
        raise ValidationError({"layer": fault})


def stray_limits(project: Project, limits: Iterable[Limit]) -> list[Limit]:
    if not (of_a_layer := [limit for limit in limits if limit.layer]):
        return []
    names = LayerNames(project)
    unstacked = [limit for limit in of_a_layer if not names.as_stacked(limit.layer)]
    # The queries run only if they are needed, and then once.
    in_lots, in_tests = (
        rows.exclude(layer="").order_by().values_list("layer", flat=True).distinct()
        for rows in (project.lots, project.tests)
    )
    if not unstacked or not (names.layers or in_lots):
        return []
    # Only a lot with no layer goes by what its tests name.
    said = [*in_lots, *(in_tests if project.lots.filter(layer="").exists() else ())]
    return [limit for limit in unstacked if not names.is_among(limit.layer, said)]
