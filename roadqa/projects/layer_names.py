"""Sheets, tests, lots and limits know a layer by its name, which people spell in many ways."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from django.db.models import QuerySet

from roadqa.projects.models import Layer, Project
from roadqa.projects.names import name_words
from roadqa.web.prepared import prepared

_FILLERS = ("course", "layer", "lift")
# Trade names for one and the same layer.
_SAME = {"wearing": "surface", "top": "surface", "intermediate": "binder", "roadbase": "base"}


def layer_named(name: str, stack: Sequence[Layer]) -> Layer | None:
    for key in (name_words, _gist) if name else ():
        if len(found := [layer for layer in stack if key(layer.name) == key(name)]) == 1:
            return found[0]
    return None


class LayerNames:
    """Over all of a project's stacks."""

    def __init__(self, project: Project):
        self.layers = _layers.rows(project.pk)
        counts = Counter((layer.site_id, _gist(layer.name)) for layer in self.layers)
        # A stack with both a Top lift and a Surface course means two things by them.
        self._told_apart = {gist for (_, gist), count in counts.items() if count > 1}

    def key(self, name: str) -> tuple[str, ...] | str:
        """Equal for two names of one layer."""
        return name_words(name) if not name or _gist(name) in self._told_apart else _gist(name)

    def is_among(self, name: str, names: Iterable[str]) -> bool:
        return self.key(name) in map(self.key, names)

    def as_stacked(self, name: str) -> str | None:
        alike = [layer.name for layer in self.layers if self.key(layer.name) == self.key(name)]
        return name if name in alike else next(iter(alike), None)


@prepared
def _layers(project_id: int) -> QuerySet[Layer]:
    return Layer.objects.filter(site__project=project_id).only("site", "name")


@lru_cache(maxsize=1024)
def _gist(name: str) -> str:
    """Sub-base is subbase, and Binder is Binder course."""
    joined = "".join(_SAME.get(word, word) for word in name_words(name) if word not in _FILLERS)
    return joined.removesuffix("course")
