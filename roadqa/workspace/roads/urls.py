from django.urls import URLPattern, URLResolver, include, path

from roadqa.workspace.roads.api import imports as import_api
from roadqa.workspace.roads.api import sites as site_api
from roadqa.workspace.roads.pages import imports, lanes, points, sites

_site = [
    path("", sites.site_page, name="site"),
    path("draw/", sites.redraw, name="site-redraw"),
    path("delete/", sites.delete, name="site-delete"),
    path("layout/", lanes.layout_page, name="site-layout"),
    path("lanes/new/", lanes.lane_page, name="lane-new"),
    path("lanes/<int:lane_id>/", lanes.lane_page, name="lane-edit"),
    path("lanes/<int:lane_id>/remove/", lanes.remove_lane, name="lane-remove"),
    path("carriageways/new/", lanes.carriageway_page, name="carriageway-new"),
    path("carriageways/<int:carriageway_id>/", lanes.carriageway_page, name="carriageway-edit"),
    path(
        "carriageways/<int:carriageway_id>/remove/",
        lanes.remove_carriageway,
        name="carriageway-remove",
    ),
]
_road: list[URLPattern | URLResolver] = [
    path("", sites.road, name="road"),
    path("new/", sites.add_by_chainage, name="site-new"),
    path("draw/", sites.draw, name="site-draw"),
    path("resume/", sites.resume_placing, name="road-resume"),
    path("import/<int:submission_id>/", imports.import_page, name="road-import"),
    path("sites/<int:site_id>/", include(_site)),
    path("points/", points.points, name="test-points"),
    path("points/new/", points.point_page, name="test-point-new"),
    path("points/<int:point_id>/", points.point_page, name="test-point-edit"),
    path("points/<int:point_id>/delete/", points.remove_point, name="test-point-delete"),
]
pages = [path("projects/<int:project_id>/road/", include(_road))]

_site_api = [
    path("", site_api.SiteDetail.as_view(), name="api-site"),
    path("centreline/", site_api.SiteCentreline.as_view(), name="api-site-centreline"),
    path("layout/", site_api.SiteLayout.as_view(), name="api-site-layout"),
    path("carriageways/", site_api.Carriageways.as_view(), name="api-carriageways"),
    path(
        "carriageways/<int:carriageway_id>/",
        site_api.CarriagewayDetail.as_view(),
        name="api-carriageway",
    ),
    path("lanes/", site_api.Lanes.as_view(), name="api-lanes"),
    path("lanes/<int:lane_id>/", site_api.LaneDetail.as_view(), name="api-lane"),
]
_import_api = [
    path("", import_api.RoadImport.as_view(), name="api-road-import"),
    path("preview/", import_api.RoadPreview.as_view(), name="api-road-preview"),
    path("systems/", import_api.CoordinateSystems.as_view(), name="api-road-systems"),
]
_project_api: list[URLPattern | URLResolver] = [
    path("sites/", site_api.Sites.as_view(), name="api-sites"),
    path("sites/<int:site_id>/", include(_site_api)),
    path("road-imports/<int:submission_id>/", include(_import_api)),
    path("test-points/", site_api.Points.as_view(), name="api-test-points"),
    path("test-points/<int:point_id>/", site_api.PointDetail.as_view(), name="api-test-point"),
]
api = [path("projects/<int:project_id>/", include(_project_api))]
