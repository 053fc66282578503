from roadqa.acceptance.models import Lot
from roadqa.results.artefacts import keep_artefact
from tests.access.rules import MANAGER, NOBODY, TECHNICIAN, VIEWER
from tests.access.world import SECRET, for_routes

RULES = [
    (VIEWER, MANAGER, "nonconformances api-nonconformances api-nonconformance"),
    (VIEWER, TECHNICIAN, "nonconformance"),
    (VIEWER, NOBODY, "api-nonconformance-photo"),
    (MANAGER, MANAGER, "nonconformance-open api-nonconformance-owner"),
    (MANAGER, MANAGER, "api-nonconformance-close api-nonconformance-reopen"),
    (TECHNICIAN, TECHNICIAN, "api-nonconformance-comments api-nonconformance-photos"),
    (TECHNICIAN, TECHNICIAN, "api-nonconformance-retests"),
]


def add(project, people, send):
    site = project.sites.first()
    lot = Lot.objects.create(project=project, name=f"{SECRET} NC", site=site, from_m=900, to_m=950)
    case = project.nonconformances.create(lot=lot, number=1, finding=SECRET)
    picture = keep_artefact(project.pk, SECRET.encode())
    photo = case.photos.create(upload=project.uploads.first(), picture=picture)
    special = for_routes("api-nonconformance-photo", photo_id=photo.pk)
    return {"case_id": case.pk}, special | for_routes("nonconformance-open", lot_id=lot.pk)
