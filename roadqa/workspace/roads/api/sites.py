"""Sites, carriageways, lanes and test points."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.accounts.api.account import UserApiView
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Carriageway, Lane, Role, Site, TestPoint
from roadqa.projects.road import road_of
from roadqa.workspace.roads import lanes, points, sites
from roadqa.workspace.roads.api import serializers
from roadqa.workspace.roads.api.serializers import SiteSerializer
from roadqa.workspace.roads.layouts import Layout, apply_layout
from roadqa.workspace.roads.listing import sites_of


class RoadView(ProjectApiView, UserApiView):
    filter_backends = []

    def get_serializer_context(self) -> dict[str, Any]:
        # The schema is made without a request to any project.
        project = self.project if hasattr(self, "access") else None
        return {**super().get_serializer_context(), "project": project}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "site_id" in kwargs:
            # Another project's site is a 404, whatever the body holds.
            self.site()

    def site(self) -> Site:
        return get_object_or_404(self.project.sites, pk=self.kwargs["site_id"])

    def site_response(self, site: Site, status: int = 200) -> Response:
        return Response(SiteSerializer(sites_of(self.project).get(pk=site.pk)).data, status)


class SiteView(RoadView):
    """A site is one alignment. Deleting one keeps its tests."""

    queryset = Site.objects.none()
    serializer_class = SiteSerializer
    lookup_url_kwarg = "site_id"

    def get_queryset(self) -> QuerySet[Site]:
        return sites_of(self.project)


class Sites(SiteView, generics.ListAPIView):
    @extend_schema(request=serializers.NewSiteSerializer, responses={201: SiteSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Adds a site from its coordinates, or from its start and end chainage."""
        given = self.given(serializers.NewSiteSerializer)
        return self.site_response(sites.add_site(self.project, self.user, **given), 201)


class SiteDetail(SiteView, generics.RetrieveDestroyAPIView):
    @extend_schema(request=serializers.SiteChangeSerializer)
    def patch(self, request: Request, project_id: int, site_id: int) -> Response:
        site = self.site()
        sites.edit_site(site, self.user, **self.given(serializers.SiteChangeSerializer))
        return self.site_response(site)

    def perform_destroy(self, instance: Site) -> None:
        sites.delete_site(instance, self.user)


class SiteCentreline(RoadView):
    """Replacing it keeps the coordinates of fixes and clicks, and the station of chainages."""

    serializer_class = serializers.CentrelineSerializer

    def get(self, request: Request, project_id: int, site_id: int) -> Response:
        if (line := road_of(self.site()).centreline) is None:
            raise Http404("That site has no centreline yet.")
        return Response({"coordinates": line.coordinates()})

    @extend_schema(responses=SiteSerializer)
    def post(self, request: Request, project_id: int, site_id: int) -> Response:
        site = self.site()
        sites.redraw_site(site, self.user, **self.validated())
        return self.site_response(site)


class SiteLayout(RoadView):
    """Sets all of a site's lanes from a usual cross-section."""

    serializer_class = serializers.LayoutSerializer

    @extend_schema(responses=SiteSerializer)
    def post(self, request: Request, project_id: int, site_id: int) -> Response:
        site = self.site()
        apply_layout(site, self.user, Layout(**self.validated()))
        return self.site_response(site)


class CarriagewayView(RoadView):
    """A site's carriageways. One whose lanes have tests cannot be deleted."""

    queryset = Carriageway.objects.none()
    serializer_class = serializers.CarriagewaySerializer
    lookup_url_kwarg = "carriageway_id"

    def get_queryset(self) -> QuerySet[Carriageway]:
        return self.site().carriageways.prefetch_related("lanes")

    def perform_create(self, serializer: Any) -> None:
        way = serializer.instance or Carriageway()
        name = serializer.validated_data.get("name", way.name)
        serializer.instance = lanes.save_carriageway(self.site(), way, self.user, name)

    perform_update = perform_create

    def perform_destroy(self, instance: Carriageway) -> None:
        lanes.remove_carriageway(self.site(), instance, self.user)


class Carriageways(CarriagewayView, generics.ListCreateAPIView):
    pass


class CarriagewayDetail(CarriagewayView, generics.RetrieveUpdateDestroyAPIView):
    pass


class LaneView(RoadView):
    """A site's lanes and shoulders. To delete one that has tests, say where they go."""

    queryset = Lane.objects.none()
    serializer_class = serializers.LaneSerializer
    lookup_url_kwarg = "lane_id"

    def get_queryset(self) -> QuerySet[Lane]:
        return lanes.lanes_of(self.site())

    def perform_create(self, serializer: Any) -> None:
        lane = serializer.instance or Lane(order=lanes.MOST_LANES)
        fields = serializer.validated_data
        serializer.instance = lanes.save_lane(self.site(), lane, self.user, **fields)

    perform_update = perform_create

    def perform_destroy(self, instance: Lane) -> None:
        given = self.given(serializers.LaneRemovalSerializer, self.request.query_params)
        heir, leave_without = given.get("move_to"), given["leave_without"]
        lanes.remove_lane(self.site(), instance, self.user, heir, leave_without)


class Lanes(LaneView, generics.ListCreateAPIView):
    pass


@extend_schema_view(delete=extend_schema(parameters=[serializers.LaneRemovalSerializer]))
class LaneDetail(LaneView, generics.RetrieveUpdateDestroyAPIView):
    pass


class PointView(RoadView):
    """Named spots. Tests placed by that name move with it. One with tests cannot be deleted."""

    write_role = Role.TECHNICIAN
    queryset = TestPoint.objects.none()
    serializer_class = serializers.TestPointSerializer
    lookup_url_kwarg = "point_id"

    def get_queryset(self) -> QuerySet[TestPoint]:
        return points.points_of(self.project)

    def perform_create(self, serializer: Any) -> None:
        place = dict(serializer.validated_data)
        name = place.pop("name", None)
        point = serializer.instance or TestPoint(project=self.project)
        serializer.instance = self.get_queryset().get(
            pk=points.save_point(point, name, place or None).pk
        )

    perform_update = perform_create

    def perform_destroy(self, instance: TestPoint) -> None:
        points.delete_point(instance)


class Points(PointView, generics.ListCreateAPIView):
    pass


class PointDetail(PointView, generics.RetrieveUpdateDestroyAPIView):
    pass
