from tests.access.rules import MANAGER, NOBODY, VIEWER

RULES = [
    (VIEWER, MANAGER, "project-gis"),
    (VIEWER, NOBODY, "api-ogc api-ogc-definition api-ogc-conformance api-ogc-collections"),
    (VIEWER, NOBODY, "api-ogc-collection api-ogc-queryables api-ogc-items api-ogc-item"),
]


def add(project, people, send):
    return {"collection": "sites", "feature": project.sites.first().pk}, {}
