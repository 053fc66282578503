"""What a list shows its tests or files against, so that a row is worked out once, not each time."""

from dataclasses import dataclass, field
from typing import Self

from roadqa.projects.models import Project, Site
from roadqa.projects.road import sites_in
from roadqa.results.registry import built_in_quantities, quantities_of
from workers.contract import Quantity


@dataclass(frozen=True)
class Backdrop:
    """Equal ones show a row alike, so `edition` must hold all that a row takes from the rest."""

    edition: str
    project: Project = field(compare=False)
    quantities: dict[str, Quantity] = field(compare=False)
    sites: dict[int, Site] = field(compare=False)

    @classmethod
    def of(cls, project: Project) -> Self:
        quantities, sites = quantities_of(project), sites_in(project)
        built_in = built_in_quantities()
        edition = (
            (project.pk, project.units, project.needs_approval),
            [each for key, each in quantities.items() if each is not built_in.get(key)],
            [(it.pk, it.name, it.station_unit, it.revision) for it in sites],
        )
        return cls(repr(edition), project, quantities, {site.pk: site for site in sites})
