"""Turns the names in a file into the project's own sites, lanes, mixes and test points."""

from collections.abc import Iterable

from roadqa.projects.models import Mix, Placed, Project, Site, Source, TestPoint
from roadqa.projects.names import name_words
from roadqa.projects.placing import (
    PLACE_FIELDS,
    accuracy_of,
    copy_place,
    lane_named,
    settle,
    site_named,
)
from roadqa.projects.road import road_of, station_unit_of
from roadqa.results.bulk import save_fields
from roadqa.results.details import LONGEST_REMARKS, Details
from roadqa.results.models import Test
from workers.contract import Notice
from workers.geometry.centreline import WGS84
from workers.geometry.stations import parse_station
from workers.refusals import Refusal

# Two tests further apart than this were not made at one test point, whatever it is called.
SAME_POINT_M = 10.0
# A surveyed fix beats a chainage that was paced out. A phone's does not.
SURVEYED_M = 1.0


class Describer:
    """Describes the tests of one batch, and gathers what their sender should be told."""

    def __init__(self, project: Project, batch: Iterable[Details]):
        self.project = project
        self.sites = list(project.sites.all())
        self.mixes = {name_words(mix.name): mix for mix in project.mixes.all()}
        points = project.test_points.select_related("site", "lane")
        self.points = {name_words(point.name): point for point in points}
        self.newly_placed_points: list[TestPoint] = []
        self._new_points: list[TestPoint] = []
        self._nowhere = Test()
        self.names_one_road = len({name_words(each.site) for each in batch if each.site}) <= 1
        self.notices: dict[str, Notice] = {}

    def describe(self, test: Test, details: Details) -> None:
        test.tested_on, test.laid_on, test.inherited = details.date, details.laid_on, {}
        test.operator, test.instrument = details.operator[:255], details.instrument[:255]
        test.layer, test.remarks, test.purpose = (
            details.layer[:255],
            details.remarks[:LONGEST_REMARKS],
            details.purpose,
        )
        test.mix = self._mix(details.mix[:100]) if details.mix else None

    def place(self, test: Test, details: Details) -> None:
        copy_place(self._nowhere, test)
        test.stated_site, test.stated_lane = details.site[:255], details.lane[:255]
        test.wheel_path, test.direction = details.wheel_path, details.direction
        self._take_position(test, details)
        settle(test, self.sites)
        if test.site:
            named = lane_named(test.site, details.lane, details.direction)
            if named and named != test.lane:
                test.lane = named
                settle(test, self.sites)
            test.direction = details.direction or (test.lane.direction if test.lane else "")
        test.test_point = self.test_point(test, details.point[:100]) if details.point else None
        if test.test_point and not test.source:
            follow_point(test, test.test_point)

    def _take_position(self, test: Test, details: Details) -> None:
        has_fix = details.latitude is not None and details.longitude is not None
        has_chainage = bool(details.station) or details.station_m is not None
        is_surveyed = details.accuracy_m is not None and details.accuracy_m <= SURVEYED_M
        site = self._site(details.site) if has_chainage or test.shape != Test.Shape.POINT else None
        is_mappable = site is not None and road_of(site).centreline is not None
        if has_fix and (is_surveyed or not (has_chainage and is_mappable)):
            test.source, test.accuracy_m = Source.GPS, details.accuracy_m
            test.lon, test.lat = details.longitude, details.latitude
            test.site = site_named(details.site, self.sites) if details.site else None
        else:
            test.site, test.offset_m = site, details.offset_m
            test.source = Source.CHAINAGE if has_chainage else ""
            test.station_m = self._station_m(details, site)

    def _site(self, name: str) -> Site | None:
        if name and (site := site_named(name, self.sites)):
            return site
        if len(self.sites) != 1 or not self.names_one_road:
            return None
        if name:
            self._tell(
                "only_site",
                f"The file calls the road “{name}”. It was put on {self.sites[0]}, "
                "the project's only site.",
            )
        return self.sites[0]

    def _station_m(self, details: Details, site: Site | None) -> float | None:
        if not details.station:
            return details.station_m
        try:
            unit = station_unit_of(self.project, site)
            return parse_station(details.station, unit)
        except ValueError as error:
            raise Refusal("bad_detail", str(error)) from error

    def _mix(self, name: str) -> Mix:
        if name_words(name) not in self.mixes:
            self.mixes[name_words(name)] = self.project.mixes.create(name=name)
        return self.mixes[name_words(name)]

    def test_point(self, test: Test, name: str) -> TestPoint | None:
        """Finds or makes the point. None where the test is too far from it to be linked.

        A new one has no row until `save_points`.
        """
        words = name_words(name)
        if is_new := words not in self.points:
            self.points[words] = TestPoint(project=self.project, name=name)
            self._new_points.append(self.points[words])
        point = self.points[words]
        if not point.has_place and test.source:
            if not is_new:
                self.newly_placed_points.append(point)
            copy_place(test, point)
            point.stated_site, point.stated_lane = test.stated_site, test.stated_lane
        elif is_elsewhere(test, point):
            self._tell(
                "other_point",
                f"Some tests, such as the one called {name}, are far from the test point of that "
                "name. They keep their own place and are not linked to it.",
            )
            return None
        return point

    def save_points(self, tests: Iterable[Test] = ()) -> None:
        """Also gives these tests the ids of their new points."""
        TestPoint.objects.bulk_create(self._new_points)
        save_fields(self.newly_placed_points, (*PLACE_FIELDS, "stated_site", "stated_lane"))
        for test in tests:
            if test.test_point_id is None:
                test.test_point = test.test_point

    def _tell(self, code: str, message: str) -> None:
        self.notices.setdefault(code, Notice(code, message))


def follow_point(test: Test, point: TestPoint) -> None:
    copy_place(point, test)
    test.source, test.test_point = Source.POINT, point
    test.accuracy_m = accuracy_of(point) or None
    if not point.has_place:
        test.place_note = (
            f"The test point {point} has no place yet. Place it, and its tests follow."
        )


def is_elsewhere(test: Placed, point: Placed) -> bool:
    if test.lane_id and point.lane_id and test.lane_id != point.lane_id:
        return True
    reach_m = SAME_POINT_M + 2 * (accuracy_of(test) + accuracy_of(point))
    if test.distance_m is not None and point.distance_m is not None:
        return test.site_id != point.site_id or abs(test.distance_m - point.distance_m) > reach_m
    if test.lon is not None and point.lon is not None:
        return WGS84.inv(test.lon, test.lat, point.lon, point.lat)[2] > reach_m
    if test.station_m is not None and point.station_m is not None:
        return abs(test.station_m - point.station_m) > reach_m
    return False
