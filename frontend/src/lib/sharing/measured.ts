/** One measured quantity on a shared map, with its key and its range in words. */

import type { Feature } from "geojson";
import { type ExpressionSpecification, type GeoJSONSource, type LayerSpecification, Popup } from "maplibre-gl";

import { badge, element } from "../dom";
import { collection, feature, LOWEST_LABEL_LAYER, type Road, type RoadMap } from "../map";
import { type ColourScale, colourScale } from "../map/colour-scale";
import { byZoom, restyle } from "../map/road-layers";
import { swatch } from "../swatch";
import type { Measured } from "./shared";

const SOURCE = "measured";
/** A spot test is drawn as a short round-ended line, so that it keeps to its lane at any zoom. */
const LEAST_LENGTH_M = 1;

export class MeasuredLayer {
  constructor(private readonly roadMap: RoadMap) {
    const { map } = roadMap;
    map.addSource(SOURCE, { type: "geojson", data: collection([]), maxzoom: 20, tolerance: 0 });
    map.addLayer(this.layer({ low: 0, high: 1, colours: ["#000", "#000"] }), LOWEST_LABEL_LAYER);
    map.on("click", SOURCE, ({ features, lngLat }) => new Popup({ closeButton: false }).setLngLat(lngLat).setText(features![0].properties.label).addTo(map));
  }

  show(measured: Measured | undefined, roads: Road[]): void {
    const { map } = this.roadMap;
    const features = measured ? roads.filter((road) => road.box).flatMap((road) => pieces(measured, road)) : [];
    void map.getSource<GeoJSONSource>(SOURCE)!.setData(collection(features));
    if (measured) restyle(map, this.layer(scaleOf(measured)));
  }

  private layer({ low, high, colours }: ColourScale): LayerSpecification {
    const drawn = (zoom: number) => this.roadMap.layers.across(zoom).drawn;
    const stops = colours.flatMap((colour, step) => [low + (step * (high - low)) / (colours.length - 1), colour]);
    return {
      id: SOURCE, type: "line", source: SOURCE,
      layout: { "line-cap": "round" },
      paint: {
        "line-color": ["interpolate", ["linear"], ["get", "value"], ...stops] as ExpressionSpecification,
        "line-width": byZoom((zoom) => Math.max(7, 2.5 * drawn(zoom))),
        "line-offset": byZoom((zoom) => ["*", ["get", "offset_m"], drawn(zoom)]),
      },
    };
  }
}

export function measuredKey(measured: Measured): HTMLElement[] {
  const { low, high, colours } = scaleOf(measured);
  const ramp = swatch(`linear-gradient(to right, ${colours.join()})`, "swatch ramp");
  return [
    element("b", {}, measured.label),
    element("span", {}, text(measured, low), ramp, text(measured, high)),
    badge(measured.basis),
  ];
}

export function measuredRanges(measured: Measured, roads: Road[]): HTMLElement[] {
  return roads.flatMap((road) => {
    const own = measured.pieces.filter(([site]) => site === road.id);
    if (!own.length) return [];
    const [from, to] = [Math.min(...own.map((piece) => piece[1])), Math.max(...own.map((piece) => piece[2]))].map((atM) => road.stations.label(atM));
    const [least, most] = rangeOf(own).map((value) => text(measured, value));
    return [element("p", {}, element("b", {}, road.name), `, ${from} to ${to}: means of short stretches range from ${least} to ${most}.`)];
  });
}

function pieces(measured: Measured, road: Road): Feature[] {
  const own = measured.pieces.filter(([site]) => site === road.id);
  return own.map(([, fromM, toM, offset_m, value]) => {
    const coordinates = road.stretch([fromM, Math.max(toM, fromM + LEAST_LENGTH_M)]);
    return feature({ type: "LineString", coordinates }, { value, offset_m, label: `${road.stations.label(fromM)}: ${text(measured, value)}` });
  });
}

function rangeOf(own: Measured["pieces"]): [number, number] {
  const values = own.map((piece) => piece[4]);
  return [Math.min(...values), Math.max(...values)];
}

function scaleOf({ pieces, display }: Measured): ColourScale {
  return colourScale({ display, range: rangeOf(pieces), derived: false });
}

function text({ display }: Measured, value: number): string {
  return `${(value * display.factor).toFixed(display.decimals)} ${display.unit}`.trim();
}
