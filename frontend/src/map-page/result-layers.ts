/** The style of measurements on the map. */

import type { ExpressionSpecification as Expression, LayerSpecification } from "maplibre-gl";

import { token } from "../lib/dom";
import { byZoom, type RoadLayers, type Widening } from "../lib/map/road-layers";
import { colourScale, METHOD_MARKS, OTHER_MARK } from "./appearance";
import type { Layer } from "./data";

export const SOURCE = "results";
export const LINE_LAYERS = ["results-wide", "results-narrow"];
export const MARK_LAYERS = ["results-dots", "results-points"];

const PATH_WIDTH_M = 1.4;
const TRUE_PATH_WIDTH_M = 0.75;
// Below this zoom a tile has one line for each side of the road, and it can be wider.
const LANES_ZOOM = 14;
const SIDE_WIDTH_M = 2.8;
const NARROW_SHARE = 0.45;

/** Zoomed out, the road is drawn wider than it is, so that its wheel paths stay apart. */
export const widening: Widening = (zoom) => (zoom < LANES_ZOOM ? Math.max(1, 0.3 * zoom - 1.4) : 4);

function colour(layer: Layer): Expression {
  const { low, high, colours } = colourScale(layer);
  const stops = colours.flatMap((each, index) => [low + ((high - low) * index) / (colours.length - 1), each]);
  return ["interpolate", ["linear"], ["get", "value"], ...stops] as Expression;
}

function all(...conditions: Expression[]): Expression {
  return ["all", ...conditions];
}

/** Lowest first. The quantity is checked because the last one's tiles stay until the new arrive. */
export function resultLayers(layer: Layer, test: number | null, road: RoadLayers): LayerSpecification[] {
  const shown: Expression = ["==", ["get", "quantity"], layer.key];
  const open = all(shown, ["==", ["get", "test"], test ?? -1]);
  const hollow = all(shown, ["==", ["get", "basis"], "indicative"]);
  const narrowMethods = Object.keys(METHOD_MARKS).filter((method) => METHOD_MARKS[method].isNarrow);
  // With one method there is nothing to tell apart, and it has the whole width.
  const narrow: Expression = ["in", ["get", "method"], ["literal", layer.methods.length > 1 ? narrowMethods : []]];
  const line = lineMaker(road);
  return [
    line("results-open-line", open, token("marking"), 1, 7),
    line("results-casing", shown, token("ink"), 1, 0.8),
    line("results-wide", all(shown, ["!", narrow]), colour(layer), 1),
    line("results-narrow-casing", all(shown, narrow), "#fff", NARROW_SHARE, 2.4),
    line("results-narrow", all(shown, narrow), colour(layer), NARROW_SHARE),
    line("results-hollow", hollow, "#fff", 0.22),
    ...["dots", "points"].flatMap((part) => [
      ring(`results-open-${part}`, part, open),
      marks(`results-${part}`, part, shown, colour(layer), 1),
      marks(`results-hollow-${part}`, part, hollow, "#fff", 0.42),
    ]),
  ];
}

function lineMaker(road: RoadLayers) {
  const widthPx = (zoom: number) =>
    Math.max((zoom < LANES_ZOOM ? SIDE_WIDTH_M : PATH_WIDTH_M) * widening(zoom), TRUE_PATH_WIDTH_M * road.across(zoom).true);
  const offsetM: Expression = ["coalesce", ["get", "offset_m"], 0];
  const offset = byZoom((zoom) => ["*", offsetM, road.across(zoom).drawn - road.across(zoom).true]);
  return (id: string, filter: Expression, paint: Expression | string, share: number, extraPx = 0): LayerSpecification => ({
    id, filter, type: "line", source: SOURCE, "source-layer": "lines",
    layout: { "line-join": "round" },
    paint: { "line-color": paint, "line-width": byZoom((zoom) => share * widthPx(zoom) + extraPx), "line-offset": offset },
  });
}

function marks(id: string, part: string, filter: Expression, paint: Expression | string, size: number): LayerSpecification {
  const shapes = Object.entries(METHOD_MARKS).flatMap(([method, { shape }]) => [method, `mark-${shape}`]);
  return {
    id, filter, type: "symbol", source: SOURCE, "source-layer": part,
    layout: {
      "icon-image": ["match", ["get", "method"], ...shapes, `mark-${OTHER_MARK.shape}`] as unknown as Expression,
      "icon-size": ["interpolate", ["linear"], ["zoom"], 10, 0.72 * size, 15, 0.9 * size, 19, 1.15 * size],
      "icon-allow-overlap": true, "icon-ignore-placement": true, "icon-padding": 0,
    },
    paint: { "icon-color": paint, "icon-halo-color": "#fff", "icon-halo-width": size < 1 ? 0 : 1.8 },
  };
}

function ring(id: string, part: string, filter: Expression): LayerSpecification {
  return {
    id, filter, type: "circle", source: SOURCE, "source-layer": part,
    paint: { "circle-radius": 13, "circle-color": token("marking"), "circle-stroke-color": token("ink"), "circle-stroke-width": 1.5 },
  };
}
