/**
 * The `v` of a tile or a strip. It changes only when that part does, so the browser keeps the others.
 * The server follows the same rules, in roadqa/results/queries/versions.py.
 */

import type { Box, Span } from "../lib/map/road";
import type { Catalogue, Change } from "./data";

// In tile widths. A piece in a tile can hold values from this far beyond its edge.
const CHANGE_MARGIN = 0.25;

export function tileVersion(catalogue: Catalogue, key: string, z: number, x: number, y: number): string {
  const [west, south, east, north] = tileBox(z, x, y);
  return versionOfPart(catalogue, [key], ({ box }) => box !== null && box[2] >= west && box[0] <= east && box[3] >= south && box[1] <= north);
}

export function stripVersion(catalogue: Catalogue, keys: string[], site: number, [fromM, toM]: Span): string {
  return versionOfPart(catalogue, keys, (change) => change.site === null || (change.site === site && change.to_m! >= fromM && change.from_m! <= toM));
}

export function versionOfPart({ quantities, changes }: Catalogue, keys: string[], touches: (change: Change) => boolean = () => true): string {
  const versions = new Set(quantities.filter((layer) => keys.includes(layer.key)).map((layer) => layer.version));
  const latest = changes.findLast((change) => change.quantities.some((key) => keys.includes(key)) && touches(change));
  return [...versions, latest?.mark ?? ""].join(".");
}

function tileBox(z: number, x: number, y: number): Box {
  const lon = (column: number) => (360 * column) / 2 ** z - 180;
  const lat = (row: number) => (Math.atan(Math.sinh(Math.PI * (1 - (2 * row) / 2 ** z))) * 180) / Math.PI;
  return [lon(x - CHANGE_MARGIN), lat(y + 1 + CHANGE_MARGIN), lon(x + 1 + CHANGE_MARGIN), lat(y - CHANGE_MARGIN)];
}
