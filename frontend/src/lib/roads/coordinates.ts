/** Coordinates as people type and read them, latitude first, and lengths on the ellipsoid. */

import type { LonLat } from "../map";

const EQUATOR_RADIUS_M = 6_378_137;
const ECCENTRICITY_SQUARED = 0.00669437999014;
const RADIANS = Math.PI / 180;

const degrees = (mark: string) => `(-?\\d{1,3}(?:${mark}\\d+)?)\\s*°?\\s*([NSEW])?`;
// A comma is a decimal mark only where something else parts the two numbers.
const PAIRS = [`${degrees("\\.")}\\s*[,;\\s]\\s*${degrees("\\.")}`, `${degrees(",")}\\s*[;\\s]\\s*${degrees(",")}`].map(
  (pair) => new RegExp(`^\\(?${pair}\\)?$`, "i"),
);

export function readPoint(text: string): LonLat | null {
  const tidy = text.trim().replaceAll("−", "-");
  const found = PAIRS.map((pair) => pair.exec(tidy)).find(Boolean);
  if (!found) return null;
  const [first, second] = [1, 3].map((at) => Number(found[at].replace(",", ".")) * (/[SW]/i.test(found[at + 1] ?? "") ? -1 : 1));
  const [lon, lat] = /[EW]/i.test(found[2] ?? "") ? [first, second] : [second, first];
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? [lon, lat] : null;
}

/** The points, or what is wrong with them. */
export function readLine(text: string): LonLat[] | string {
  const points: LonLat[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    const point = readPoint(line);
    const isHeading = !points.length && /^\W*lat\D*$/i.test(line);
    if (point) points.push(point);
    else if (line.trim() && !isHeading) return `Line ${index + 1} is not a latitude and then a longitude, in decimal degrees.`;
  }
  return points;
}

export function wrapped(lon: number): number {
  return lon - 360 * Math.round(lon / 360);
}

export function writeLine(points: LonLat[]): string {
  return points.map(([lon, lat]) => `${Number(lat.toFixed(9))}, ${Number(wrapped(lon).toFixed(9))}`).join("\n");
}

export function inWords([lon, lat]: LonLat): string {
  const east = wrapped(lon);
  return `${Math.abs(lat).toFixed(5)}° ${lat < 0 ? "S" : "N"}, ${Math.abs(east).toFixed(5)}° ${east < 0 ? "W" : "E"}`;
}

/** For the live figure only. The server measures the line that is saved. */
export function lengthM(points: LonLat[]): number {
  return points.slice(1).reduce((sum, point, index) => sum + stepM(points[index], point), 0);
}

function stepM([lon, lat]: LonLat, [nextLon, nextLat]: LonLat): number {
  const middle = ((lat + nextLat) / 2) * RADIANS;
  const squeeze = 1 - ECCENTRICITY_SQUARED * Math.sin(middle) ** 2;
  const acrossM = (EQUATOR_RADIUS_M * RADIANS) / Math.sqrt(squeeze);
  const eastM = wrapped(nextLon - lon) * acrossM * Math.cos(middle);
  return Math.hypot(eastM, ((nextLat - lat) * acrossM * (1 - ECCENTRICITY_SQUARED)) / squeeze);
}
