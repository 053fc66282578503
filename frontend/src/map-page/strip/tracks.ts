/** The strip chart's tracks, one for each family of quantities, and what is under the pointer. */

import { colourScale } from "../../lib/map/colour-scale";
import type { Road, Span } from "../../lib/map/road";
import type { Layer, Reading, Series } from "../data";
import { families } from "../families";
import type { Scene } from "../scene";
import type { LimitLine } from "./limits";

// Dark and light pairs, from the Okabe-Ito and Tol palettes. A lane has a pair, a wheel path a shade.
const LANE_COLOURS = [["#004488", "#3d9bd6"], ["#a63d00", "#e08a00"], ["#00604a", "#2fa98a"], ["#7a1f5c", "#c770a8"]];
const NO_LANE_COLOUR = "#4d5763";
const POINT_REACH_PX = 9;
const BESIDE_PX = 3;

export interface Track {
  family: string;
  /** The first names the track. A prediction is followed by what it predicts. */
  layers: Layer[];
}

/** Where things fall on the canvas. */
export interface Frame {
  span: Span;
  left: number;
  right: number;
  x(distanceM: number): number;
}

export interface Plot {
  track: Track;
  series: Series[];
  limits: LimitLine[];
  top: number;
  bottom: number;
  range: Span;
  y(value: number): number;
  /** Classes are drawn as bands, one for each of these lanes. Empty for numbers. */
  lanes: (number | null)[];
}

/** `preferred` holds the quantity last chosen in each family. */
export function tracksOf({ catalogue, road }: Scene, preferred: Map<string, string>): Track[] {
  const here = catalogue.quantities.filter((layer) => road && layer.sites.includes(road.id));
  return [...families(here)].map(([family, layers]) => {
    const shown = layers.find((layer) => layer.key === preferred.get(family)) ?? layers[0];
    const measured = layers.find((layer) => shown.derived && !layer.derived && layer.unit === shown.unit);
    return { family, layers: measured ? [shown, measured] : [shown] };
  });
}

export function frameOf(span: Span, left: number, right: number): Frame {
  return { span, left, right, x: (distanceM) => left + ((distanceM - span[0]) / (span[1] - span[0])) * (right - left) };
}

/** Calls `visit` with the index of each of a series' values that reaches into a span. */
export function eachWithin(series: Series, [fromM, toM]: Span, visit: (index: number) => void): void {
  for (let index = 0; index < series.mean.length; index++) {
    if (series.to_m[index] >= fromM && series.from_m[index] <= toM) visit(index);
  }
}

/** The axis covers the colour scale at least, so that it holds still while the chart slides. */
export function plotOf(track: Track, all: Series[], allLimits: LimitLine[], span: Span, top: number, bottom: number): Plot {
  const series = all.filter((each) => track.layers.some((layer) => layer.key === each.quantity));
  let { low, high } = colourScale(track.layers[0]);
  for (const each of series) {
    eachWithin(each, span, (index) => {
      low = Math.min(low, each.min[index], each.low?.[index] ?? low);
      high = Math.max(high, each.max[index], each.high?.[index] ?? high);
    });
  }
  const limits = allLimits.filter((line) => line.to_m > span[0] && line.from_m < span[1]);
  for (const { value } of limits) [low, high] = [Math.min(low, value), Math.max(high, value)];
  const margin = (high - low) * 0.08;
  const range: Span = [low - margin, high + margin];
  const lanes = track.layers[0].classes.length ? [...new Set(series.map((each) => each.lane))] : [];
  return { track, series, limits, top, bottom, range, lanes, y: (value) => bottom - ((value - range[0]) / (range[1] - range[0])) * (bottom - top) };
}

/** Where a value is drawn: on its axis, or in the middle of its lane's band. */
export function levelOf(plot: Plot, { series, index }: Spot): number {
  if (!plot.lanes.length) return plot.y(series.mean[index]);
  return plot.top + ((plot.lanes.indexOf(series.lane) + 0.5) * (plot.bottom - plot.top)) / plot.lanes.length;
}

export function colourOf(road: Road, { lane, wheel_path }: Series): string {
  const runningFirst = road.lanes.toSorted((one, other) => one.kind.localeCompare(other.kind));
  const index = runningFirst.findIndex((each) => each.id === lane);
  return index < 0 ? NO_LANE_COLOUR : LANE_COLOURS[index % LANE_COLOURS.length][wheel_path === "right" ? 1 : 0];
}

export function readingOf(road: Road, series: Series, index: number): Reading {
  const { quantity, method, basis, wheel_path } = series;
  return {
    quantity, method, basis, wheel_path, isSpot: series.points,
    site: road.id, lane: series.lane ?? undefined, test: series.test[index] ?? undefined,
    from_m: series.from_m[index], to_m: series.to_m[index], count: series.count[index],
    value: series.mean[index], min: series.min[index], max: series.max[index],
    low: series.low?.[index], high: series.high?.[index],
  };
}

export interface Spot {
  series: Series;
  index: number;
}

/** A length too short to see as a line is drawn, and picked, as a point. */
export function isMark(frame: Frame, { series, index }: Spot): boolean {
  const px = (fromM: number, toM: number) => frame.x(toM) - frame.x(fromM);
  const { from_m, to_m } = series;
  const isAlone = !(px(to_m[index - 1], from_m[index]) < 2 || px(to_m[index], from_m[index + 1]) < 2);
  return series.points || (isAlone && px(from_m[index], to_m[index]) < 8);
}

/** The values nearest a place on a plot. With no `y`, all of those at that chainage. */
export function spotsAt(frame: Frame, plot: Plot, x: number, y?: number): Spot[] {
  const near = plot.series.flatMap((series) => nearestIn(frame, plot, series, x, y));
  const marks = near.filter((each) => each.isMark && each.awayPx <= POINT_REACH_PX);
  if (y === undefined) return near;
  const candidates = marks.length ? marks : near;
  const least = Math.min(...candidates.map((each) => each.awayPx));
  return candidates.filter((each) => each.awayPx <= least + 1.5).sort((one, other) => one.awayPx - other.awayPx);
}

function nearestIn(frame: Frame, plot: Plot, series: Series, x: number, y?: number) {
  const found: (Spot & { isMark: boolean; awayPx: number; asidePx: number })[] = [];
  eachWithin(series, frame.span, (index) => {
    const asidePx = Math.max(0, frame.x(series.from_m[index]) - x, x - frame.x(series.to_m[index]));
    if (asidePx > POINT_REACH_PX) return;
    const mark = isMark(frame, { series, index });
    const awayPx = Math.hypot(asidePx, y === undefined ? 0 : levelOf(plot, { series, index }) - y);
    if (mark || asidePx <= BESIDE_PX) found.push({ series, index, isMark: mark, awayPx, asidePx });
  });
  const by = series.points ? "awayPx" : "asidePx";
  const least = Math.min(...found.map((each) => each[by]));
  return found.filter((each) => each[by] === least);
}
