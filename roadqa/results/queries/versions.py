"""What names the present state of a layer, or of the part of it that a tile or a strip shows.

The browser chooses its `v` by the same rules, in frontend/src/map-page/versions.ts.
"""

import hashlib
from collections.abc import Callable, Collection
from functools import cached_property

from roadqa.projects.models import Project
from roadqa.results.derived import PROVIDERS, Derived, derived_of
from roadqa.results.queries.network import Revisions, road_revisions
from roadqa.results.rollup.cells import Box
from roadqa.results.rollup.redraws import Change, changes_of
from roadqa.results.rollup.summaries import revision_of
from roadqa.results.stretches import STRETCHES, stretches_version

Touches = Callable[[Change], bool]


class Edition:
    """A project's layers at one moment. Each part is read when it is first needed."""

    def __init__(self, project: Project):
        self.project = project
        self.changes = changes_of(project.pk)
        self._derived: dict[str, Derived | None] = {}
        self._versions: dict[str, str] = {}

    @cached_property
    def revision(self) -> str:
        """Of all the stored measurements."""
        return revision_of(self.project)

    def derived(self, key: str) -> Derived | None:
        if key not in self._derived:
            self._derived[key] = derived_of(self.project, key)
        return self._derived[key]

    def version(self, key: str) -> str:
        """It changes with all that alters the layer, but for the `changes` that name it."""
        if key not in PROVIDERS and key not in STRETCHES:
            return self._stored_version
        if key not in self._versions:
            self._versions[key] = _short(self._roads, self._unstored_version(key))
        return self._versions[key]

    def version_of_part(self, keys: Collection[str], touches: Touches) -> str:
        """No keys means every stored quantity."""
        versions = dict.fromkeys(map(self.version, keys or [""]))
        return ".".join([*versions, latest_mark(self.changes, keys, touches)])

    @cached_property
    def _roads(self) -> Revisions:
        return road_revisions(self.project)

    @cached_property
    def _stored_version(self) -> str:
        return _short(self._roads, self.changes[0].mark if self.changes else self.revision)

    def _unstored_version(self, key: str) -> object:
        if key in STRETCHES:
            return stretches_version(self.project, key, self._roads)
        derived = self.derived(key)
        return derived and (derived.version, self.revision)


def latest_mark(changes: list[Change], keys: Collection[str], touches: Touches) -> str:
    named = (it for it in reversed(changes) if not keys or set(it.quantities).intersection(keys))
    return next((change.mark for change in named if touches(change)), "")


def within_box(box: Box) -> Touches:
    west, south, east, north = box

    def touches(change: Change) -> bool:
        its = change.box
        return bool(
            its and its[2] >= west and its[0] <= east and its[3] >= south and its[1] <= north
        )

    return touches


def along_site(site: int, range_m: tuple[float, float] | None) -> Touches:
    def touches(change: Change) -> bool:
        if change.from_m is None or change.to_m is None:
            return True
        is_near = not range_m or (change.to_m >= range_m[0] and change.from_m <= range_m[1])
        return change.site == site and is_near

    return touches


def _short(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
