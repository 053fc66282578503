/** The methods' shapes as signed distance fields, which the map can colour and outline. */

import type { Map } from "maplibre-gl";

import { OUTLINES } from "./appearance";

const SIZE_PX = 64;
const PIXEL_RATIO = 2;
export const MARK_RADIUS_PX = 7;
// MapLibre's encoding: the edge is at three quarters, and the whole range spans eight pixels.
const EDGE = 0.75;
const RANGE_PX = 8 * PIXEL_RATIO;

/** How far outside a convex outline a point is, taking its corners as sharp. */
function outside(outline: [number, number][], x: number, y: number): number {
  return Math.max(
    ...outline.map(([fromX, fromY], corner) => {
      const [toX, toY] = outline[(corner + 1) % outline.length];
      return ((x - fromX) * (toY - fromY) - (y - fromY) * (toX - fromX)) / Math.hypot(toX - fromX, toY - fromY);
    }),
  );
}

export function addMarkImages(map: Map): void {
  const radius = MARK_RADIUS_PX * PIXEL_RATIO;
  const fromCentre = (pixel: number) => (pixel + 0.5 - SIZE_PX / 2) / radius;
  for (const [shape, outline] of Object.entries(OUTLINES)) {
    const data = new Uint8ClampedArray(SIZE_PX * SIZE_PX * 4);
    for (let pixel = 0; pixel < SIZE_PX * SIZE_PX; pixel++) {
      const awayPx = radius * outside(outline, fromCentre(pixel % SIZE_PX), fromCentre(Math.floor(pixel / SIZE_PX)));
      data[4 * pixel + 3] = 255 * (EDGE - awayPx / RANGE_PX);
    }
    map.addImage(`mark-${shape}`, { width: SIZE_PX, height: SIZE_PX, data }, { sdf: true, pixelRatio: PIXEL_RATIO });
  }
}
