/** Draws a project's roads, and keeps their detail in step with the view. */

import type { FeatureCollection } from "geojson";
import type { ExpressionSpecification, GeoJSONSource, LayerSpecification, Map } from "maplibre-gl";

import { token } from "../dom";
import { GROUND } from "./ground";
import type { Box, Road } from "./road";
import { centrelines, details } from "./road-features";
import { pxPerMetre, scaleOf, viewBox, zoomFor } from "./scale";

export const FONT = ["Inter Variable"];
/** A basemap goes beneath this layer. */
export const LOWEST_ROAD_LAYER = "road-casing";
/** Add layers before this one to keep chainage and names on top of them. */
export const LOWEST_LABEL_LAYER = "road-ticks";

const SURFACE = "#c5cad1";
const SHOULDER = "#d6dade";
const KERB = "#8e98a3";
const LARGEST_ZOOM = 24;
const REDRAW_ZOOM_CHANGE = 0.35;
/** From here on, a rough line could be more than half a pixel out. */
const SHARP_FROM_PX_PER_M = 0.1;

/** The least scale across a road at each zoom, in pixels a metre. */
export type Widening = (zoom: number) => number;

const part = (...names: string[]): ExpressionSpecification => ["in", ["get", "part"], ["literal", names]];

/** A size that depends on the zoom, given at every whole zoom. */
export function byZoom(size: (zoom: number) => number | ExpressionSpecification): ExpressionSpecification {
  const stops = Array.from({ length: LARGEST_ZOOM + 1 }, (_, zoom) => [zoom, size(zoom)]).flat(1);
  return ["interpolate", ["exponential", 2], ["zoom"], ...stops] as ExpressionSpecification;
}

/** For the layers of the first view. Checking one parses it a second time, and copies the whole style. */
export function addUnchecked(map: Map, layer: LayerSpecification, before?: string): void {
  map.style.addLayer(layer, before, { validate: false });
  map._update(true);
}

/** Brings a layer that is on the map in line with this, without the blink of adding it again. */
export function restyle(map: Map, layer: LayerSpecification): void {
  for (const [name, value] of Object.entries(layer.paint ?? {})) map.setPaintProperty(layer.id, name as never, value as never);
  for (const [name, value] of Object.entries(layer.layout ?? {})) map.setLayoutProperty(layer.id, name as never, value as never);
  if ("filter" in layer) map.setFilter(layer.id, layer.filter);
  map.setLayerZoomRange(layer.id, layer.minzoom ?? 0, layer.maxzoom ?? LARGEST_ZOOM);
}

export class RoadLayers {
  private lat: number;
  private drawnZoom = NaN;

  constructor(
    private readonly map: Map,
    private readonly widening: Widening,
    private roads: Road[],
  ) {
    this.lat = latitudeOf(roads);
    map.addSource("centrelines", { type: "geojson", data: centrelines(roads), maxzoom: 20, tolerance: 0.2 });
    map.addSource("road-details", { type: "geojson", data: this.detailsInView(), maxzoom: 21, tolerance: 0.1 });
    map.on("moveend", () => this.drawDetails());
    map.on("zoom", () => Math.abs(map.getZoom() - this.drawnZoom) > REDRAW_ZOOM_CHANGE && this.drawDetails());
    for (const layer of this.layers()) addUnchecked(map, layer);
  }

  show(roads: Road[]): void {
    this.roads = roads;
    this.lat = latitudeOf(roads);
    void this.map.getSource<GeoJSONSource>("centrelines")!.setData(centrelines(roads));
    // Sizes on the ground depend on the latitude.
    for (const layer of this.layers()) restyle(this.map, layer);
    this.drawDetails();
  }

  /** Pixels a metre across the road as it is drawn, and as it truly is. */
  across(zoom: number): { drawn: number; true: number } {
    const real = pxPerMetre(zoom, this.lat);
    return { drawn: Math.max(real, this.widening(zoom)), true: real };
  }

  private drawDetails(): void {
    void this.map.getSource<GeoJSONSource>("road-details")!.setData(this.detailsInView());
  }

  private detailsInView(): FeatureCollection {
    this.drawnZoom = this.map.getZoom();
    const pxPerM = scaleOf(this.map);
    const view = { box: viewBox(this.map, 0.5), pxPerM, acrossPxPerM: Math.max(pxPerM, this.widening(this.drawnZoom)) };
    if (pxPerM > SHARP_FROM_PX_PER_M) void this.sharpen(view.box);
    return details(this.roads, view);
  }

  private async sharpen(box: Box): Promise<void> {
    const changed = await Promise.all(this.roads.filter((road) => road.spansIn(box).length).map((road) => road.sharpen()));
    if (changed.includes(true)) this.show(this.roads);
  }

  private layers(): LayerSpecification[] {
    // From here the road is wider than its widening, and its real lanes take over from the ribbon.
    const trueFrom = Math.max(0, Math.ceil(zoomFor(this.widening(LARGEST_ZOOM), this.lat)));
    return [...this.ribbon(trueFrom), ...this.surface(trueFrom), ...labels()];
  }

  private ribbon(maxzoom: number): LayerSpecification[] {
    const line = (id: string, colour: string, extraPx: number): LayerSpecification => ({
      id, type: "line", source: "centrelines", maxzoom,
      layout: { "line-join": "round" },
      paint: {
        "line-color": colour,
        "line-width": byZoom((zoom) => ["+", extraPx, ["max", 2, ["*", ["get", "width_m"], this.across(zoom).drawn]]]),
        "line-offset": byZoom((zoom) => ["*", ["get", "middle_m"], this.across(zoom).drawn]),
      },
    });
    return [
      line(LOWEST_ROAD_LAYER, KERB, 3),
      line("road-ribbon", SURFACE, 1),
      {
        id: "road-centreline", type: "line", source: "centrelines", maxzoom,
        filter: [">", ["get", "width_m"], 0],
        paint: { "line-color": "#fff", "line-width": 1, "line-dasharray": [6, 5], "line-opacity": byZoom((zoom) => (this.across(zoom).drawn > 1.2 ? 1 : 0)) },
      },
    ];
  }

  private surface(minzoom: number): LayerSpecification[] {
    const source = "road-details";
    const markingPx = byZoom((zoom) => Math.max(1, 0.12 * this.across(zoom).true));
    return [
      { id: "road-kerbs", type: "line", source, minzoom, filter: part("solid"), paint: { "line-color": KERB, "line-width": byZoom((zoom) => 3 + 0.4 * this.across(zoom).true) } },
      { id: "road-lanes", type: "fill", source, minzoom, filter: part("lane", "shoulder"), paint: { "fill-color": ["match", ["get", "part"], "lane", SURFACE, SHOULDER] } },
      { id: "road-edge-lines", type: "line", source, minzoom, filter: part("solid"), paint: { "line-color": "#fff", "line-width": markingPx } },
      { id: "road-lane-lines", type: "line", source, minzoom, filter: part("dashed"), paint: { "line-color": "#fff", "line-width": markingPx, "line-dasharray": [12, 12] } },
      {
        id: "road-arrows", type: "symbol", source, minzoom: Math.min(LARGEST_ZOOM, zoomFor(5, this.lat)), filter: part("arrow"),
        layout: {
          "text-field": ["concat", "↑\n", ["get", "label"]], "text-font": FONT, "text-size": 11, "text-rotate": ["get", "bearing"],
          "text-rotation-alignment": "map", "text-allow-overlap": true, "text-ignore-placement": true,
        },
        paint: { "text-color": token("ink-soft") },
      },
    ];
  }
}

function latitudeOf(roads: Road[]): number {
  const boxes = roads.flatMap((road) => (road.box ? [road.box] : []));
  return boxes.reduce((sum, box) => sum + (box[1] + box[3]) / 2, 0) / (boxes.length || 1);
}

function labels(): LayerSpecification[] {
  const text = (id: string, name: string, size: number, colour: string): LayerSpecification => ({
    id, type: "symbol", source: "road-details", filter: part(name),
    layout: {
      "text-field": ["get", "label"], "text-font": FONT, "text-size": size, "text-anchor": ["get", "anchor"],
      "text-max-width": 16, "text-padding": 4, "symbol-sort-key": ["coalesce", ["get", "rank"], 0],
    },
    paint: { "text-color": colour, "text-halo-color": GROUND, "text-halo-width": 1.5 },
  });
  return [
    { id: LOWEST_LABEL_LAYER, type: "line", source: "road-details", filter: part("tick"), paint: { "line-color": token("line-strong"), "line-width": 1 } },
    text("road-stations", "station", 11.5, token("ink-soft")),
    text("road-equations", "equation", 11.5, token("warn")),
    text("road-names", "name", 14, token("ink")),
  ];
}
