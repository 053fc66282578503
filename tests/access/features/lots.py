from roadqa.acceptance.lots.deciding import decide
from roadqa.acceptance.lots.draws import draw_locations
from roadqa.projects.access import Access
from roadqa.projects.sites import create_site
from tests.acceptance.lots import make_lot, set_limit
from tests.access.rules import MANAGER, TECHNICIAN, VIEWER
from tests.access.world import SECRET, for_routes
from workers.geometry.stations import Stationing

RULES = [
    (
        VIEWER,
        MANAGER,
        """lots lots-comparison specification specification-version lot lot-decision
        api-specifications api-specification api-limits api-limit-presets api-limit-lines api-limit
        api-lots api-lot-outlines api-lots-accept api-lots-comparison api-lot api-lot-verdict
        api-lot-decisions api-lot-decision api-lots-csv api-lots-xlsx""",
    ),
    (VIEWER, TECHNICIAN, "api-lot-draws api-lot-points"),
    (TECHNICIAN, TECHNICIAN, "lot-draw lot-points"),
    (MANAGER, MANAGER, "lots-cut lot-edit limit-new limit-edit"),
]


def add(project, people, send):
    # A site of its own, since one with lots cannot be deleted.
    site, manager = create_site(project, f"{SECRET} lots", Stationing(500.0)), people["manager"]
    version = set_limit(project, manager, name=SECRET)
    lot, access = make_lot(site, manager, name=SECRET), Access(manager, project)
    rows = "".join(f"{site.name},R1,0+0{at_m},1.2\n" for at_m in (10, 20, 30))
    send(f"{SECRET} lot.csv", f"Site,Lane,Chainage,MTD (mm)\n{rows}")
    ids = {"decision_id": decide(access, lot).pk, "draw_id": draw_locations(access, lot, 2).pk}
    of_lot = """lot lot-edit lot-decision lot-draw lot-points api-lot api-lot-verdict
        api-lot-decisions api-lot-decision api-lot-draws api-lot-points"""
    return {}, {
        **for_routes(of_lot, lot_id=lot.pk, **ids),
        **for_routes("specification-version api-specification", version=version.version),
        **for_routes("limit-edit api-limit", number=version.limits.last().number),
    }
