"""The sample road's layer stack and its daily paving record."""

from roadqa.accounts.models import User
from roadqa.projects.models import LayerSection, Project
from roadqa.projects.road import road_of
from roadqa.surveys import paving, stacks
from roadqa.workspace.samples import scene, works
from roadqa.workspace.samples.methods.tables import as_csv
from roadqa.workspace.samples.parts import SampleFile
from workers.geometry.stations import format_station


def files() -> list[SampleFile]:
    """None: it is entered directly, so that the parts after it find it there."""
    return []


def add(project: Project, user: User, files: list[SampleFile]) -> None:
    site = project.sites.get(name=scene.ROAD)
    stacks.start_stack(site, works.PRESET)
    layers = {layer.name: layer for layer in site.layers.all()}
    lanes = {lane.name: lane for lane in road_of(site).lanes.values()}
    for course in works.COURSES:
        stacks.save_layer(site, layers[course.name], mix=project.mixes.create(name=course.mix))
    gaps = [LayerSection(layer=layers[c.name]) for c in works.COURSES if not c.crosses_bridge]
    from_m, to_m = works.BRIDGE_M
    stacks.save_sections(site, gaps, name="River bridge", from_m=from_m, to_m=to_m, is_gap=True)
    drafts = []
    for each in works.shifts():
        layer = layers[each.course.name]
        said = {"date": each.date, "work": each.work, "tonnes": each.tonnes, "mix": layer.mix}
        drafts += paving.drafts_of(layer, [lanes[each.lane]], each.from_m, each.to_m, **said)
    paving.add_records(project, user, drafts)


def download() -> bytes:
    rows = [
        {
            "Date": each.date,
            "Layer": each.course.name,
            "Lane": each.lane,
            "From (m)": format_station(each.from_m, decimals=0),
            "To (m)": format_station(each.to_m, decimals=0),
            "Width (m)": works.LANE_WIDTH_M + each.course.extra_width_m,
            "Tonnes": each.tonnes,
            "Mix": each.course.mix,
            "Work": each.work,
        }
        for each in sorted(works.shifts(), key=lambda each: each.date)
    ]
    return as_csv({"Site": scene.ROAD}, rows)
