/** The shapes that make a road on the map, built only for what is in view. */

import type { Feature, FeatureCollection, Geometry } from "geojson";

import { type Box, boxWithin, interpolate, type Lane, type Road, type Span } from "./road";

const LABEL_SPACING_PX = 85;
const ARROW_SPACING_PX = 280;
const LEAST_LABELLED_PX = 150;
const SURFACE_FROM_PX_PER_M = 0.5;
const LABEL_CLEARANCE_PX = 12;
const NAME_CLEARANCE_PX = 50;
const TOUCHING_M = 0.05;

export interface View {
  box: Box;
  pxPerM: number;
  /** The scale across the road, which may be larger than true. */
  acrossPxPerM: number;
}

type Edge = "left_m" | "right_m";

export function feature(geometry: Geometry, properties: Feature["properties"] = {}): Feature {
  return { type: "Feature", geometry, properties };
}

export function collection(features: Feature[]): FeatureCollection {
  return { type: "FeatureCollection", features };
}

export function centrelines(roads: Road[]): FeatureCollection {
  return collection(
    roads.filter((road) => road.box).map((road) => {
      const [left, right] = road.edgesM;
      const coordinates = road.stretch([0, road.lengthM]);
      return feature({ type: "LineString", coordinates }, { site: road.id, width_m: right - left, middle_m: (left + right) / 2 });
    }),
  );
}

export function details(roads: Road[], view: View): FeatureCollection {
  const inView = roads.filter((road) => road.spansIn(view.box).length);
  return collection(
    inView.flatMap((road) => {
      const isClear = (label: Feature, clearancePx: number) => !inView.some((other) => other !== road && covers(other, label, clearancePx, view));
      return road.spansIn(view.box).flatMap((span) => [
        ...(view.pxPerM >= SURFACE_FROM_PX_PER_M ? road.lanes.flatMap((lane) => laneShapes(road, lane, span, view)) : []),
        ...chainage(road, span, view).filter((label) => isClear(label, LABEL_CLEARANCE_PX)),
        ...clearest(siteNames(road, span, view), isClear),
      ]);
    }),
  );
}

function clearest(names: Feature[], isClear: (label: Feature, clearancePx: number) => boolean): Feature[] {
  const name = names.find((each) => isClear(each, NAME_CLEARANCE_PX)) ?? names.findLast((each) => isClear(each, LABEL_CLEARANCE_PX));
  return name ? [name] : [];
}

/** Whether a label would stand on this road, hiding its results. */
function covers(road: Road, { geometry }: Feature, clearancePx: number, view: View): boolean {
  if (geometry.type !== "Point") return false;
  const [lon, lat] = geometry.coordinates;
  const reachM = (Math.max(-road.edgesM[0], road.edgesM[1]) * view.acrossPxPerM + clearancePx) / view.pxPerM;
  return road.spansIn(boxWithin([lon, lat], reachM)).length > 0;
}

function edgeAt(lane: Lane, edge: Edge, distanceM: number): number {
  return interpolate(lane.distance_m, lane[edge], distanceM);
}

function laneShapes(road: Road, lane: Lane, [fromM, toM]: Span, view: View): Feature[] {
  const span: Span = [Math.max(fromM, lane.distance_m[0]), Math.min(toM, lane.distance_m.at(-1)!)];
  if (span[0] >= span[1]) return [];
  const tapers = lane.distance_m.filter((at) => at > span[0] && at < span[1]);
  const knots = [...road.knots(span), ...tapers].sort((one, other) => one - other);
  const edge = (side: Edge) => knots.map((at) => road.position(at, edgeAt(lane, side, at)));
  const [left, right] = [edge("left_m"), edge("right_m")];
  const middleM = (span[0] + span[1]) / 2;
  const dashedOnLeft = sharesEdge(road, lane, "left_m", middleM);
  return [
    feature({ type: "Polygon", coordinates: [[...left, ...right.toReversed(), left[0]]] }, { part: lane.kind, site: road.id, lane: lane.id }),
    ...(dashedOnLeft ? [] : [feature({ type: "LineString", coordinates: left }, { part: "solid" })]),
    feature({ type: "LineString", coordinates: right }, { part: sharesEdge(road, lane, "right_m", middleM) ? "dashed" : "solid" }),
    ...(lane.kind === "lane" ? arrows(road, lane, span, view) : []),
  ];
}

/** Whether another running lane lies against this edge. */
function sharesEdge(road: Road, lane: Lane, edge: Edge, atM: number): boolean {
  const facing = edge === "left_m" ? "right_m" : "left_m";
  return lane.kind === "lane" && road.lanes.some((other) =>
    other !== lane && other.kind === "lane" && other.distance_m[0] <= atM && atM <= other.distance_m.at(-1)! &&
    Math.abs(edgeAt(other, facing, atM) - edgeAt(lane, edge, atM)) < TOUCHING_M,
  );
}

function arrows(road: Road, lane: Lane, span: Span, view: View): Feature[] {
  const ticks = road.stations.ticks(...span, road.stations.step(ARROW_SPACING_PX / view.pxPerM));
  return ticks.map(({ distanceM }) => {
    const offsetM = (edgeAt(lane, "left_m", distanceM) + edgeAt(lane, "right_m", distanceM)) / 2;
    const bearing = road.bearing(distanceM) + (lane.direction === "increasing" ? 0 : 180);
    return feature({ type: "Point", coordinates: road.position(distanceM, offsetM) }, { part: "arrow", bearing, label: lane.name });
  });
}

/** The side of a label that faces the road, when it stands in this direction from it. */
function anchor(bearing: number): string {
  const names = ["bottom", "bottom-left", "left", "top-left", "top", "top-right", "right", "bottom-right"];
  return names[Math.round((((bearing % 360) + 360) % 360) / 45) % 8];
}

function beside(road: Road, distanceM: number, side: -1 | 1, gapPx: number, view: View): [number, number] {
  const edgePx = road.edgesM[side < 0 ? 0 : 1] * view.acrossPxPerM;
  return road.position(distanceM, (edgePx + side * gapPx) / view.pxPerM);
}

function chainage(road: Road, span: Span, view: View): Feature[] {
  if (road.lengthM * view.pxPerM < LEAST_LABELLED_PX) return [];
  const step = road.stations.step(LABEL_SPACING_PX / view.pxPerM);
  const mark = (distanceM: number, lengthPx: number) =>
    feature({ type: "LineString", coordinates: [2, lengthPx].map((px) => beside(road, distanceM, 1, px, view)) }, { part: "tick" });
  const label = (part: string, distanceM: number, text: string) =>
    feature({ type: "Point", coordinates: beside(road, distanceM, 1, 13, view) }, { part, label: text, anchor: anchor(road.bearing(distanceM) + 90) });
  const equations = road.stations.equations().filter(({ distanceM }) => distanceM >= span[0] && distanceM <= span[1]);
  const minorStep = step / (String(step).includes("2") ? 4 : 5);
  return [
    ...road.stations.ticks(...span, minorStep).map((tick) => mark(tick.distanceM, 6)),
    ...road.stations.ticks(...span, step).flatMap((tick) => [mark(tick.distanceM, 11), label("station", tick.distanceM, tick.label)]),
    ...equations.flatMap((tick) => [mark(tick.distanceM, 11), label("equation", tick.distanceM, tick.label)]),
  ];
}

/** Places for a site's name, the best first. */
function siteNames(road: Road, [fromM, toM]: Span, view: View): Feature[] {
  return [0.5, 0.4, 0.65, 0.95].map((share) => {
    const atM = fromM + share * (toM - fromM);
    const properties = { part: "name", label: road.name, anchor: anchor(road.bearing(atM) - 90), rank: -road.lengthM };
    return feature({ type: "Point", coordinates: beside(road, atM, -1, 10, view) }, properties);
  });
}
