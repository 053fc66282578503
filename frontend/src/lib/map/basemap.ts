/** The installation's basemap. Its layers go beneath ours, so one that fails harms nothing. */

import { addProtocol, type LayerSpecification, type Map, type StyleSpecification } from "maplibre-gl";

import type { Basemap } from "./road";
import { LOWEST_ROAD_LAYER } from "./road-layers";

export const BASEMAP_PREFIX = "basemap:";

const BY_PAGE = "basemap://";

/** MapLibre's worker may contact no outside host, so the page fetches for it under its own policy. */
addProtocol("basemap", async ({ url, type }, { signal }) => {
  const response = await fetch(url.slice(BY_PAGE.length), { signal, referrerPolicy: "origin" });
  if (!response.ok) throw Object.assign(new Error(`The basemap answered ${response.status}.`), { status: response.status });
  return { data: await (type === "json" ? response.json() : response.arrayBuffer()) };
});

function outsideByPage(url: string) {
  return { url: /^https?:/i.test(url) && !url.startsWith(`${location.origin}/`) ? BY_PAGE + url : url };
}

async function styleOf(basemap: Basemap): Promise<StyleSpecification> {
  if (basemap.kind === "style") return (await fetch(basemap.url, { referrerPolicy: "origin" })).json();
  return {
    version: 8,
    sources: { tiles: { type: "raster", tiles: [basemap.url], tileSize: 256, maxzoom: 19 } },
    // Muted, so that colour on the map always means a measurement.
    layers: [{ id: "tiles", type: "raster", source: "tiles", paint: { "raster-saturation": -0.55, "raster-opacity": 0.85 } }],
  };
}

export async function addBasemap(map: Map, basemap: Basemap): Promise<void> {
  const style = await styleOf(basemap);
  if (basemap.kind === "style") map.setTransformRequest(outsideByPage);
  if (style.glyphs) map.setGlyphs(style.glyphs);
  if (typeof style.sprite === "string") map.setSprite(style.sprite);
  else for (const sprite of style.sprite ?? []) map.addSprite(sprite.id, sprite.url);
  const credit = basemap.attribution ? { attribution: basemap.attribution } : {};
  for (const [name, source] of Object.entries(style.sources)) map.addSource(BASEMAP_PREFIX + name, { ...source, ...credit });
  for (const layer of style.layers) {
    const source = "source" in layer ? { source: BASEMAP_PREFIX + layer.source } : {};
    map.addLayer({ ...layer, ...source, id: BASEMAP_PREFIX + layer.id } as LayerSpecification, LOWEST_ROAD_LAYER);
  }
}

export function removeBasemap(map: Map): void {
  const { layers, sources } = map.getStyle();
  for (const { id } of layers) if (id.startsWith(BASEMAP_PREFIX)) map.removeLayer(id);
  for (const id of Object.keys(sources)) if (id.startsWith(BASEMAP_PREFIX)) map.removeSource(id);
  for (const { id } of map.getSprite()) map.removeSprite(id);
  if (map.getGlyphs()) map.setGlyphs(null);
}
