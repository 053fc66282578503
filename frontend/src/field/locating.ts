/** From a position to the road, by the server's own rules. The server works it out again. */

import { interpolate, type Lane, type LonLat, METRES_PER_DEGREE, type Road } from "../lib/map/road";
import type { Fix } from "./gps";

export interface Beside {
  road: Road;
  distanceM: number;
  offsetM: number;
}

const PAST_THE_END_M = 1;
// WGS 84's first eccentricity, squared.
const SQUASH = 0.00669438;

/** Metres east and north, on the ellipsoid, for the distances of one site. */
export function stepTo([lon, lat]: LonLat, [toLon, toLat]: LonLat): [number, number] {
  const middle = ((lat + toLat) * Math.PI) / 360;
  const bulge = 1 - SQUASH * Math.sin(middle) ** 2;
  const east = (((toLon - lon + 540) % 360) - 180) * Math.cos(middle) * bulge ** -0.5;
  return [east * METRES_PER_DEGREE, (toLat - lat) * (1 - SQUASH) * bulge ** -1.5 * METRES_PER_DEGREE];
}

/** The nearest road, and any other that the fix cannot tell from it. */
export function roadsAt(fix: Fix, roads: Road[], onSiteM: number): Beside[] {
  const near = roads.flatMap((road) => beside(road, fix, onSiteM) ?? []);
  const leastM = Math.min(...near.map((each) => Math.abs(each.offsetM)));
  return near.filter((each) => Math.abs(each.offsetM) - leastM <= fix.accuracyM);
}

function beside(road: Road, { position: [lon, lat], accuracyM }: Fix, onSiteM: number): Beside | undefined {
  if (!road.box) return undefined;
  const { distanceM } = road.nearest([lon + 360 * Math.round((road.box[0] - lon) / 360), lat]);
  const foot = road.position(distanceM);
  const [east, north] = stepTo(foot, [lon, lat]);
  const [rightEast, rightNorth] = stepTo(foot, road.position(distanceM, 1));
  const unit = Math.hypot(rightEast, rightNorth);
  const [offsetM, alongM] = [(east * rightEast + north * rightNorth) / unit, (north * rightEast - east * rightNorth) / unit];
  const isAtAnEnd = distanceM < 0.01 || distanceM > road.lengthM - 0.01;
  if (Math.hypot(east, north) > onSiteM || (isAtAnEnd && Math.abs(alongM) > PAST_THE_END_M + accuracyM)) return undefined;
  return { road, distanceM, offsetM };
}

export function lanesAlong(road: Road, distanceM: number): Lane[] {
  return road.lanes.filter((lane) => lane.distance_m[0] <= distanceM && distanceM <= lane.distance_m.at(-1)!);
}

/** Negative inside the lane. */
export function outsideM(lane: Lane, distanceM: number, offsetM: number): number {
  const edge = (offsets: number[]) => interpolate(lane.distance_m, offsets, distanceM);
  return Math.max(edge(lane.left_m) - offsetM, offsetM - edge(lane.right_m));
}

/** The lane that holds the fix, unless its error could put it in another. */
export function laneAt({ road, distanceM, offsetM }: Beside, accuracyM: number): Lane | undefined {
  const inReach = lanesAlong(road, distanceM).filter((lane) => outsideM(lane, distanceM, offsetM) <= accuracyM);
  return inReach.length === 1 && outsideM(inReach[0], distanceM, offsetM) <= 0 ? inReach[0] : undefined;
}
