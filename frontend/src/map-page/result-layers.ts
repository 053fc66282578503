/** The style of measurements on the map. */

import type { ExpressionSpecification as Expression, LayerSpecification } from "maplibre-gl";

import { token } from "../lib/dom";
import { colourScale } from "../lib/map/colour-scale";
import { byZoom, type RoadLayers, type Widening } from "../lib/map/road-layers";
import { METHOD_MARKS, narrowMethods, OTHER_MARK, UNKNOWN_CLASS } from "./appearance";
import type { Layer } from "./data";

export const SOURCE = "results";
export const LINE_LAYERS = ["results-wide", "results-narrow"];
export const MARK_LAYERS = ["results-dots", "results-points"];

const PATH_WIDTH_M = 1.4;
const TRUE_PATH_WIDTH_M = 0.75;
// Below this zoom a tile has one line for each side of the road, and it can be wider.
const LANES_ZOOM = 14;
const SIDE_WIDTH_M = 2.8;
const NARROW_SHARE = 0.55;
const OPEN_SIZE = 1.75;
const HOLLOW_SIZE = 0.42;
const LAST_STEP_ZOOM = 19;
// A fix beside the road moves out no further than the edge of a wide one.
export const FURTHEST_SHIFTED_M = 20;
const OFFSET_M: Expression = ["max", -FURTHEST_SHIFTED_M, ["min", FURTHEST_SHIFTED_M, ["number", ["get", "offset_m"], 0]]];

/** Zoomed out, the road is drawn wider than it is, so that its wheel paths stay apart. */
export const widening: Widening = (zoom) => (zoom < LANES_ZOOM ? Math.max(0.7, 0.42 * zoom - 2.6) : 4);

function colour(layer: Layer): Expression {
  const classes = layer.classes.flatMap((each) => [each.id, each.colour]);
  if (classes.length) return ["match", ["get", "value"], ...classes, UNKNOWN_CLASS.colour] as unknown as Expression;
  const { low, high, colours } = colourScale(layer);
  const stops = colours.flatMap((each, index) => [low + ((high - low) * index) / (colours.length - 1), each]);
  return ["interpolate", ["linear"], ["get", "value"], ...stops] as Expression;
}

/** A plain colour would need a shader of its own, and without a GPU each is slow to compile. */
function byFeature(paint: Expression | string): Expression {
  return typeof paint === "string" ? ["case", ["has", "value"], paint, paint] : paint;
}

function all(...conditions: Expression[]): Expression {
  return ["all", ...conditions];
}

/** Lowest first. The quantity is checked because the last one's tiles stay until the new arrive. */
export function resultLayers(layer: Layer, test: number | null, road: RoadLayers): LayerSpecification[] {
  const shown: Expression = ["==", ["get", "quantity"], layer.key];
  const open = all(shown, ["==", ["get", "test"], test ?? -1]);
  const hollow = all(shown, ["==", ["get", "basis"], "indicative"]);
  const narrow: Expression = ["in", ["get", "method"], ["literal", narrowMethods(layer)]];
  const [line, mark] = [lineMaker(road), markMaker(road)];
  return [
    line("results-open-line", open, token("marking"), 1, 7),
    line("results-casing", all(shown, ["!", narrow]), token("ink"), 1, 0.8),
    line("results-wide", all(shown, ["!", narrow]), colour(layer), 1),
    line("results-narrow-casing", all(shown, narrow), "#fff", NARROW_SHARE, 1.8),
    line("results-narrow", all(shown, narrow), colour(layer), NARROW_SHARE),
    line("results-hollow", hollow, "#fff", 0.22),
    ...["dots", "points"].flatMap((part) => [
      mark(`results-open-${part}`, part, open, OPEN_SIZE, token("marking"), token("ink")),
      mark(`results-${part}`, part, shown, 1, colour(layer), "#fff"),
      mark(`results-hollow-${part}`, part, hollow, HOLLOW_SIZE, "#fff"),
    ]),
  ];
}

/** How far a mark moves out for each metre of its offset, to stay in its lane on the widened road. */
export function markShiftPx(road: RoadLayers, zoom: number): number {
  // Marks are laid out once for each whole zoom.
  const across = road.across(Math.floor(zoom) + 0.5);
  return Math.max(0, widening(Math.floor(zoom)) - across.true);
}

export function markSize(zoom: number): number {
  return zoom < 11 ? 0.7 : zoom < 17 ? 0.85 : 1.1;
}

function lineMaker(road: RoadLayers) {
  const widthPx = (zoom: number) =>
    Math.max(2.5, (zoom < LANES_ZOOM ? SIDE_WIDTH_M : PATH_WIDTH_M) * widening(zoom), TRUE_PATH_WIDTH_M * road.across(zoom).true);
  const offset: Expression = ["let", "offset", OFFSET_M, byZoom((zoom) => ["*", ["var", "offset"], road.across(zoom).drawn - road.across(zoom).true])];
  return (id: string, filter: Expression, paint: Expression | string, share: number, extraPx = 0): LayerSpecification => ({
    id, filter, type: "line", source: SOURCE, "source-layer": "lines",
    // Widening pulls short pieces apart round a bend, and square ends close the gaps.
    layout: { "line-join": "round", "line-cap": ["step", ["zoom"], "square", 16, "butt"] },
    paint: { "line-color": byFeature(paint), "line-width": byZoom((zoom) => share * widthPx(zoom) + extraPx), "line-offset": offset },
  });
}

function markMaker(road: RoadLayers) {
  const shapes = Object.entries(METHOD_MARKS).flatMap(([method, { shape }]) => [method, `mark-${shape}`]);
  const image = ["match", ["get", "method"], ...shapes, `mark-${OTHER_MARK.shape}`] as unknown as Expression;
  return (id: string, part: string, filter: Expression, size: number, fill: Expression | string, edge = ""): LayerSpecification => ({
    id, filter, type: "symbol", source: SOURCE, "source-layer": part,
    layout: {
      "icon-image": image,
      "symbol-sort-key": ["match", image, "mark-circle", 1, 0],
      "icon-size": atEachZoom((zoom) => size * markSize(zoom)),
      "icon-offset": rightOfRoad((zoom) => markShiftPx(road, zoom) / (size * markSize(zoom))),
      "icon-rotation-alignment": "map", "icon-allow-overlap": true, "icon-ignore-placement": true, "icon-padding": 0,
    },
    paint: { "icon-color": byFeature(fill), "icon-halo-color": edge || "#fff", "icon-halo-width": edge ? 1.6 : 0 },
  });
}

function atEachZoom(value: (zoom: number) => unknown): Expression {
  const steps = Array.from({ length: LAST_STEP_ZOOM }, (_, zoom) => [zoom + 1, value(zoom + 1)]).flat(1);
  return ["step", ["zoom"], value(0), ...steps] as Expression;
}

/** The long parts are named once, since whatever stands in the steps is parsed for every zoom. */
function rightOfRoad(pxPerM: (zoom: number) => number): Expression {
  const radians = ["*", ["number", ["get", "bearing"], 0], Math.PI / 180];
  const offsetM = ["case", ["has", "bearing"], OFFSET_M, 0];
  const parts = ["cos", "sin"];
  const steps = atEachZoom((zoom) => ["semiliteral", parts.map((part) => ["*", pxPerM(zoom), ["var", part]])]);
  return ["let", ...parts.flatMap((part) => [part, ["*", offsetM, [part, radians]]]), steps] as unknown as Expression;
}
