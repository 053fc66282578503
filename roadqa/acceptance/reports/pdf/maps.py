"""Where a report's subject lies: each site to scale, and straightened to show its lanes."""

import numpy as np

from roadqa.acceptance.reports.pdf.chainage import chainage_axis
from roadqa.acceptance.reports.pdf.marks import (
    EDGE_COLOUR,
    ROAD_COLOUR,
    Band,
    Spot,
    draw_spots,
    keys_of,
)
from roadqa.acceptance.reports.pdf.plan_view import POINTS_ALONG, PlanView
from roadqa.projects.models import Project, Site
from roadqa.projects.road import road_of
from workers.formats.pdf.document import Block, Paragraph, Picture, Pictures
from workers.formats.pdf.plots import Axis, Plot
from workers.geometry.cross_section import CrossSection

LEAST_SPARE_M = 25
NOWHERE = "There is no map, since nothing in this report has a place on a road."


def maps_of(project: Project, spots: list[Spot], bands: list[Band]) -> list[Block]:
    on_sites = [spot for spot in spots if spot.site and spot.distance_m is not None]
    loose = [it for it in spots if it.lon is not None and (not it.site or it.distance_m is None)]
    sites = dict.fromkeys([*(band.site for band in bands), *(spot.site for spot in on_sites)])
    blocks: list[Block] = []
    for site in filter(None, sites):
        own = [spot for spot in on_sites if spot.site == site]
        pictures = _site(project, site, own, [band for band in bands if band.site == site])
        blocks.append(Pictures(pictures, on_one_page=True))
    if loose:
        lon, lat = np.array([(spot.lon, spot.lat) for spot in loose]).T
        caption = f"Places on no site of the project, near {lat[0]:.5f}, {lon[0]:.5f} (WGS 84)."
        blocks.append(Pictures([PlanView(project, lon, lat).finish(loose).picture(caption)]))
    return blocks or [Paragraph(NOWHERE, "muted")]


def _site(project: Project, site: Site, spots: list[Spot], bands: list[Band]) -> list[Picture]:
    from_m, to_m = _extent_m(site, spots, bands)
    strip, centreline = _strip(site, from_m, to_m, spots, bands), road_of(site).centreline
    if centreline is None:
        return [strip.picture(f"{site} has no centreline, so it is drawn straight, with no north.")]
    lon, lat = centreline.position(np.linspace(from_m, to_m, POINTS_ALONG))
    view = PlanView(project, lon, lat, may_turn=True)
    turned = " It is turned to fit: the arrow shows north." * view.is_turned
    view.road(site, from_m, to_m, bands)
    return [
        view.finish(spots).picture(f"{site}, to scale, with the road at its true width.{turned}"),
        strip.picture("The same length straightened, with its lanes widened."),
    ]


def _extent_m(site: Site, spots: list[Spot], bands: list[Band]) -> tuple[float, float]:
    ends_m = [spot.distance_m or 0.0 for spot in spots]
    ends_m += [end_m for band in bands for end_m in (band.from_m, band.to_m)]
    low_m, high_m = np.clip([min(ends_m), max(ends_m)], 0, site.length_m).tolist()
    spare_m = max((high_m - low_m) / 12, LEAST_SPARE_M)
    return max(low_m - spare_m, 0), min(high_m + spare_m, site.length_m)


def _strip(site: Site, from_m: float, to_m: float, spots: list[Spot], bands: list[Band]) -> Plot:
    """Offsets are negated, so that the left of the road is uppermost."""
    road = road_of(site)
    outlines = {pk: _outline(road.cross_section, pk, from_m, to_m) for pk in road.lanes}
    outlines = {pk: outline for pk, outline in outlines.items() if np.ptp(outline[0])}
    names = [(float(np.nanmean(up)), road.lanes[pk].name[:14]) for pk, (_, up) in outlines.items()]
    offsets = [-(spot.offset_m or 0) for spot in spots]
    across = Axis.over("", [-1, 1], offsets, *(up for _, up in outlines.values()), margin=0.2)
    lanes = Axis("Lane", across.low, across.high, names)
    plot = Plot(chainage_axis(site, from_m, to_m), lanes, height_mm=min(18 + 5 * len(names), 70))
    for outline in outlines.values():
        plot.area(*outline, ROAD_COLOUR)
    for band in bands:
        for pk in [band.lane_id] if band.lane_id else outlines:
            plot.area(*_outline(road.cross_section, pk, band.from_m, band.to_m), band.colour)
    for outline in outlines.values():
        plot.line(*outline, EDGE_COLOUR, 0.15)
    x, y = plot.at([spot.distance_m or 0 for spot in spots], offsets)
    draw_spots(plot.sketch, list(zip(x.tolist(), y.tolist(), spots, strict=True)))
    plot.sketch.keys = keys_of(spots, bands)
    return plot


def _outline(
    section: CrossSection, lane_id: int, from_m: float, to_m: float
) -> tuple[np.ndarray, np.ndarray]:
    lane = section.lanes[lane_id]
    from_m, to_m = np.clip([from_m, to_m], lane.from_m, lane.to_m)
    along_m = np.linspace(from_m, to_m, 60)
    left_m, right_m = section.edges(lane_id, along_m)
    return np.append(along_m, along_m[::-1]), -np.append(left_m, right_m[::-1])
