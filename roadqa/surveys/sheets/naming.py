"""Finds the project's own sites, layers, lanes and places for the words in a sheet."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from django.core.exceptions import ValidationError

from roadqa.projects.layer_names import layer_named
from roadqa.projects.models import Lane, Layer, Project, Site
from roadqa.projects.names import name_words
from roadqa.projects.placing import lane_named, site_named
from roadqa.projects.road import road_of
from roadqa.projects.unit_fields import distance_named, station_text
from roadqa.surveys.asbuilt import designs_of
from roadqa.surveys.models import Sheet
from roadqa.surveys.stretches import OVERHANG_M
from workers.geometry.units import METRES_PER_UNIT

Found = TypeVar("Found")

ALL_LANES = "All lanes"
_EVERY_LANE = {("all",), ("both",), ("full",), ("full", "width"), ("whole", "width"), ("全幅",)}


class Unknown(ValidationError):
    """A name that a person can settle for all the rows that use it."""

    def __init__(self, kind: str, text: str, message: str, choices: list[str]):
        super().__init__(message)
        self.kind, self.text, self.choices = kind, text, choices


class Names:
    """`answers` maps "site:TEXT", "layer:TEXT" or "lane:TEXT" to the name that is meant.

    A name that matches nothing, and has no answer, means what it did in an earlier import.
    """

    def __init__(self, project: Project, answers: Mapping[str, str], is_plan: bool):
        self.answers, self.is_plan = answers, is_plan
        self.sites = list(project.sites.all())
        self.layers = {each.site.pk: each.layers for each in designs_of(self.sites)}
        self.earlier = _earlier_meanings(project)
        self.recalled: dict[str, Unknown] = {}

    def site(self, text: str) -> Site:
        return self._or_recalled(self._site, text)

    def layer(self, site: Site, text: str) -> Layer:
        return self._or_recalled(partial(self._layer, site), text)

    def lanes(self, site: Site, text: str) -> list[Lane]:
        return self._or_recalled(partial(self._lanes, site), text)

    def _or_recalled(self, find: Callable[[str], Found], text: str) -> Found:
        try:
            return find(text)
        except Unknown as unknown:
            key = f"{unknown.kind}:{text}"
            # A blank meant something only in its own sheet.
            if text and key in self.earlier and key not in self.answers:
                with suppress(Unknown):
                    found = find(self.earlier[key])
                    self.recalled[key] = unknown
                    return found
            raise

    def _site(self, text: str) -> Site:
        name = self._meant("site", text)
        if site := site_named(name, self.sites) if name else None:
            return site
        stacked = [site for site in self.sites if self.layers[site.pk]] or self.sites
        if not name and len(stacked) == 1:
            return stacked[0]
        if not stacked:
            raise ValidationError("The project has no site yet. Add one under Road.")
        fault = f"The project has no site “{text}”." if text else "It names no site."
        raise Unknown("site", text, fault, [site.name for site in stacked])

    def _layer(self, site: Site, text: str) -> Layer:
        layers, name = self.layers[site.pk], self._meant("layer", text)
        if not layers:
            raise ValidationError(f"{site} has no layers yet. Set up its layer stack first.")
        if layer := layer_named(name, layers):
            return layer
        choices = [each.name for each in reversed(layers)]
        raise Unknown("layer", text, f"{site} has no layer “{text}”.", choices)

    def _lanes(self, site: Site, text: str) -> list[Lane]:
        every, name = list(road_of(site).lanes.values()), self._meant("lane", text)
        words = tuple(word for word in name_words(name) if word != "lanes")
        if words in _EVERY_LANE or (not name and (self.is_plan or len(every) == 1)):
            return every
        if name:
            parts = re.split(r"\s*(?:[,;&+/]|\band\b)\s*", name)
            for found in ([_lane(site, name)], [_lane(site, part) for part in parts if part]):
                if found and all(found):
                    return list(dict.fromkeys(filter(None, found)))
        fault = f"{site} has no lane “{text}”." if text else "It names no lane."
        raise Unknown("lane", text, fault, [*(lane_label(site, each) for each in every), ALL_LANES])

    def _meant(self, kind: str, text: str) -> str:
        return self.answers.get(f"{kind}:{text}") or text


def _earlier_meanings(project: Project) -> dict[str, str]:
    imported = Sheet.objects.filter(submission__project=project, imported_at__isnull=False)
    said = imported.order_by("imported_at").values_list("meanings", flat=True)
    return {key: name for meanings in said for key, name in meanings.items()}


def lane_label(site: Site, lane: Lane) -> str:
    """With its carriageway where the name alone would not do."""
    beside = road_of(site).lanes.values()
    is_shared = sum(name_words(each.name) == name_words(lane.name) for each in beside) > 1
    return f"{lane.carriageway} {lane}" if is_shared else lane.name


def distance_m(site: Site, station: Mapping[str, Any]) -> float:
    station_m, stationing = station["station_m"], road_of(site).stationing
    if station["is_in_feet"]:
        station_m *= METRES_PER_UNIT[site.foot] / METRES_PER_UNIT["ft"]
    for end_m in (0.0, site.length_m):
        # A site's end is written to the nearest metre.
        is_near = abs(stationing.station_at(end_m) - station_m) <= OVERHANG_M
        if is_near and not stationing.distances_at(station_m):
            return end_m
    text = station_text(station_m, site.station_unit)
    return distance_named(stationing, site.station_unit, station_m, text, str(station["rank"]))


def _lane(site: Site, name: str) -> Lane | None:
    lanes, words = road_of(site).lanes.values(), name_words(name)
    in_full = (each for each in lanes if name_words(f"{each.carriageway} {each}") == words)
    return lane_named(site, name) or next(in_full, None)
