/** How large the ground is on the screen. */

import type { Map } from "maplibre-gl";

import type { Box } from "./road";

const EQUATOR_M_PER_PX = 40_075_016.686 / 512;

export function pxPerMetre(zoom: number, lat: number): number {
  return 2 ** zoom / (EQUATOR_M_PER_PX * Math.cos((lat * Math.PI) / 180));
}

export function zoomFor(pxPerM: number, lat: number): number {
  return Math.log2(pxPerM / pxPerMetre(0, lat));
}

export function scaleOf(map: Map): number {
  return pxPerMetre(map.getZoom(), map.getCenter().lat);
}

/** What the map shows, with a margin that is a share of its size. */
export function viewBox(map: Map, margin = 0): Box {
  const [[west, south], [east, north]] = map.getBounds().toArray();
  const [across, up] = [(east - west) * margin, (north - south) * margin];
  return [west - across, south - up, east + across, north + up];
}
