/** Which measurements the map has drawn, and which lie under the pointer. */

import { type Map as LibreMap, type MapGeoJSONFeature, Point } from "maplibre-gl";

import { boxAround, type RoadMap } from "../lib/map";
import type { Reading } from "./data";
import { MARK_RADIUS_PX } from "./mark-images";
import { FURTHEST_SHIFTED_M, LINE_LAYERS, MARK_LAYERS, markShiftPx, markSize } from "./result-layers";

// The nearest win, so that the next wheel path is not picked as well.
const REACHES_PX = [0.5, 5, 12];

function drawn(map: LibreMap, layers: string[], box?: [Point, Point]): MapGeoJSONFeature[] {
  if (!map.getLayer(layers[0])) return [];
  return box ? map.queryRenderedFeatures(box, { layers }) : map.queryRenderedFeatures({ layers });
}

/** For tests and benchmarks. A new value may merge into a feature that was already there. */
export function tally(map: LibreMap): Record<"rendered" | "values", string> {
  const features = drawn(map, [...LINE_LAYERS, ...MARK_LAYERS]);
  const values = features.reduce((sum, { properties }) => sum + properties.count, 0);
  return { rendered: String(features.length), values: String(values) };
}

/** Marks lie on top of lines, and are picked before them. */
export function readingsAt(roadMap: RoadMap, at: Point): Reading[] {
  const { map } = roadMap;
  const radiusPx = MARK_RADIUS_PX * markSize(map.getZoom()) + 1;
  for (const reachPx of REACHES_PX) {
    const box = around(at, reachPx);
    const marks = drawn(map, MARK_LAYERS, box).filter((mark) => centreOf(roadMap, mark).dist(at) <= reachPx + radiusPx);
    const found = marks.length ? marks : drawn(map, LINE_LAYERS, box);
    // A feature comes once for each tile that it touches.
    const readings = new Map(found.map((each) => [JSON.stringify(each.properties), readingOf(map, each, at)]));
    if (readings.size) return [...readings.values()];
  }
  return [];
}

function around(at: Point, reachPx: number): [Point, Point] {
  const reach = new Point(reachPx, reachPx);
  return [at.sub(reach), at.add(reach)];
}

function centreOf({ map, layers }: RoadMap, { geometry, properties }: MapGeoJSONFeature): Point {
  const place = map.project((geometry as GeoJSON.Point).coordinates as [number, number]);
  if (properties.bearing === undefined) return place;
  const offsetM = Math.max(-FURTHEST_SHIFTED_M, Math.min(FURTHEST_SHIFTED_M, properties.offset_m ?? 0));
  const shift = new Point(offsetM * markShiftPx(layers, map.getZoom()), 0);
  return place.add(shift.rotate(((properties.bearing - map.getBearing()) * Math.PI) / 180));
}

function readingOf(map: LibreMap, { properties, sourceLayer }: MapGeoJSONFeature, at: Point): Reading {
  const { west, south, east, north } = properties;
  const nearby = boxAround(around(at, 2 * REACHES_PX.at(-1)!).map((corner) => map.unproject(corner).toArray()));
  return { ...(properties as Reading), isSpot: sourceLayer === "points", box: west === undefined ? nearby : [west, south, east, north] };
}
