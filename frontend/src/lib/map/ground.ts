/** Plain ground with faint crosses, so that the eye sees the map move where there is no basemap. */

import type { Map } from "maplibre-gl";

export const GROUND = "#f3f4f1";
const CROSS = "#dadeda";
const TILE_PX = 128;

export function addGround(map: Map): void {
  const pen = new OffscreenCanvas(TILE_PX, TILE_PX).getContext("2d")!;
  pen.fillStyle = GROUND;
  pen.fillRect(0, 0, TILE_PX, TILE_PX);
  pen.fillStyle = CROSS;
  pen.fillRect(58, 63, 12, 2);
  pen.fillRect(63, 58, 2, 12);
  map.addImage("ground", pen.getImageData(0, 0, TILE_PX, TILE_PX), { pixelRatio: 2 });
  map.addLayer({ id: "ground", type: "background", paint: { "background-pattern": "ground", "background-opacity": 0 } });
  // It covers every pixel, so without a GPU it would slow each frame in which the road arrives.
  map.once("idle", () => map.setPaintProperty("ground", "background-opacity", 1));
}
