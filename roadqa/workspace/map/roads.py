"""A project's roads for its maps, with a version under which a browser may keep them."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from django.urls import reverse
from rest_framework.renderers import JSONRenderer

from roadqa.accounts.models import Installation
from roadqa.projects.access import Access
from roadqa.projects.models import Site
from roadqa.projects.road import sites_in
from roadqa.ui.templatetags.ui import bundles
from roadqa.workspace.map.shapes import shape_of


@dataclass(frozen=True)
class Roads:
    head: dict[str, Any]
    sites: list[Site]

    @classmethod
    def seen_by(cls, access: Access, only: Collection[int] | None = None) -> Self:
        may_set = access.user.is_administrator
        head = {
            "units": access.project.units,
            "basemap": Installation.current().basemap_config(),
            "basemap_settings": reverse("installation-settings") if may_set else None,
        }
        return cls(head, [it for it in sites_in(access.project) if only is None or it.pk in only])

    @cached_property
    def version(self) -> str:
        """A new front end may expect another form of answer, so its name counts too."""
        editions = [(it.pk, it.name, it.station_unit, it.revision) for it in self.sites]
        return hashlib.sha256(repr([self.head, editions, bundles()]).encode()).hexdigest()[:20]

    def as_json(self, is_rough: bool) -> bytes:
        shapes = [shape_of(site, is_rough) for site in self.sites]
        return JSONRenderer().render(self.head | {"sites": shapes})
