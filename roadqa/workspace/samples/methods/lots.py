"""A limit for the new surface course, its lots, and sand patches in some of them."""

import numpy as np

from roadqa.acceptance.lots.cutting import cut_lots
from roadqa.acceptance.models import Lot
from roadqa.acceptance.specifications.presets import preset_limit
from roadqa.acceptance.specifications.versions import save_limit
from roadqa.accounts.models import User
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.projects.road import road_of
from roadqa.workspace.samples import scene, works
from roadqa.workspace.samples.job import submit_each
from roadqa.workspace.samples.methods.tables import as_csv
from roadqa.workspace.samples.parts import SampleFile

COURSE = works.COURSES[-1]
LOT_M, LOTS_END_M, TESTS_A_LOT = 100, 400, 4
# Lane, purpose, first chainage and last. They are a quarter of a lot apart.
ROUNDS = (
    (scene.UP_LANE, "Acceptance", 12, 340),
    (scene.DOWN_LANE, "Acceptance", 12, 220),
    (scene.UP_LANE, "Contractor control", 20, 200),
)
USUAL_MM, SCATTER_MM, FAT_AT_M, FAT_MM = 1.42, 0.06, 237, 0.88


def files() -> list[SampleFile]:
    rng = np.random.default_rng(8)
    rows = [
        {
            "Date": works.date_of(works.LAST_DAY).isoformat(),
            "Chainage (m)": at_m,
            "Lane": lane,
            "Wheel path": "right",
            "Layer": COURSE.name,
            "Purpose": purpose,
            "MTD (mm)": FAT_MM if at_m == FAT_AT_M else round(rng.normal(USUAL_MM, SCATTER_MM), 2),
        }
        for lane, purpose, first_m, last_m in ROUNDS
        for at_m in range(first_m, last_m, LOT_M // TESTS_A_LOT)
    ]
    return [SampleFile("sample-new-surface.csv", as_csv({"Road": scene.ROAD}, rows))]


def add(project: Project, user: User, files: list[SampleFile]) -> None:
    access, site = Access(user, project), project.sites.get(name=scene.ROAD)
    limit = preset_limit(project, "uk-sma")
    limit.name, limit.layer, limit.tests_required = "Texture depth", COURSE.name, TESTS_A_LOT
    save_limit(access, limit)
    lanes = {lane.name: lane for lane in road_of(site).lanes.values()}
    whole = Lot(site=site, layer=COURSE.name, from_m=0.0, to_m=LOTS_END_M)
    cut_lots(access, whole, [lanes[name] for name in scene.DIRECTIONS], LOT_M)
    submit_each(project, user, files)
