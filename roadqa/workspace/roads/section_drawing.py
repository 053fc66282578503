"""The numbers behind the small drawing of a site's cross-section."""

from dataclasses import dataclass

from roadqa.projects.display import OFFSET, shown
from roadqa.projects.models import Lane, Site
from roadqa.projects.road import road_of

DRAWING_WIDTH = 640
MARGIN = 16
LARGEST_SCALE = 40
# Room for about one letter, in the drawing's units.
LETTER_WIDTH = 7.5


@dataclass(frozen=True)
class Strip:
    lane: Lane
    x: int
    width: int
    width_text: str

    @property
    def middle(self) -> int:
        return self.x + self.width // 2

    @property
    def label(self) -> str:
        room = max(int(self.width / LETTER_WIDTH), 3)
        name = self.lane.name
        return name if len(name) <= room else f"{name[: room - 1]}…"


@dataclass(frozen=True)
class Section:
    strips: list[Strip]
    centreline_x: int
    unit: str


def section_at(site: Site, distance_m: float) -> Section:
    road, length = road_of(site), shown(site.project, OFFSET)
    edges = {
        lane.id: road.cross_section.edges(lane.id, distance_m)
        for lane in road.cross_section.lanes.values()
        if lane.from_m <= distance_m <= lane.to_m and lane.width_at(distance_m) > 0
    }
    offsets_m = [0.0, *(edge for pair in edges.values() for edge in pair)]
    span_m = max(offsets_m) - min(offsets_m)
    scale = min((DRAWING_WIDTH - 2 * MARGIN) / (span_m or 1), LARGEST_SCALE)
    origin = (DRAWING_WIDTH - (max(offsets_m) + min(offsets_m)) * scale) / 2
    strips = [
        Strip(
            road.lanes[lane_id],
            round(origin + left_m * scale),
            round(origin + right_m * scale) - round(origin + left_m * scale),
            length.number(right_m - left_m),
        )
        for lane_id, (left_m, right_m) in edges.items()
    ]
    return Section(sorted(strips, key=lambda strip: strip.x), round(origin), length.unit)
