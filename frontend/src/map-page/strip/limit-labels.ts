/** Where each limit's label goes: along its line, over the fewest values, and never over another. */

import type { LimitLine } from "./limits";
import { eachWithin, type Frame, type Plot } from "./tracks";

const HEIGHT_PX = 12;
const MARK_REACH_PX = 4;
const MOST_TRIES = 24;

interface Label {
  text: string;
  x: number;
  y: number;
  widthPx: number;
}

export function endsOf(frame: Frame, line: LimitLine): [number, number] {
  return [Math.max(frame.x(line.from_m), frame.left), Math.min(frame.x(line.to_m), frame.right)];
}

export function placeLabels(frame: Frame, plot: Plot, widthOf: (text: string) => number): Label[] {
  const placed: Label[] = [];
  for (const line of plot.limits) {
    const free = placesOf(frame, plot, line, widthOf(line.label)).filter((one) => !placed.some((other) => overlap(one, other)));
    if (!free.length) continue;
    const near = valuesNear(frame, plot, plot.y(line.value));
    const hidden = free.map((label) => near.filter((point) => covers(label, point)).length);
    placed.push(free[hidden.indexOf(Math.min(...hidden))]);
  }
  return placed;
}

/** From left to right: on the line, and then just under and just over it. */
function placesOf(frame: Frame, plot: Plot, line: LimitLine, widthPx: number): Label[] {
  const [[from, to], level] = [endsOf(frame, line), plot.y(line.value)];
  const roomPx = to - from - 2 - widthPx;
  if (roomPx < 0) return [];
  const starts = Array.from({ length: MOST_TRIES + 1 }, (_, step) => from + 2 + (roomPx * step) / MOST_TRIES);
  const fits = (y: number) => y - HEIGHT_PX / 2 >= plot.top && y + HEIGHT_PX / 2 <= plot.bottom;
  const others = plot.limits.filter((other) => other.from_m < line.to_m && other.to_m > line.from_m);
  // Nearer to another line, it would be read as that one's.
  const isOwn = (y: number) => others.every((other) => Math.abs(plot.y(other.value) - y) >= Math.abs(level - y));
  const beside = [level + 8, level - 8].filter((y) => fits(y) && isOwn(y));
  return [level, ...beside].flatMap((y) => starts.map((x) => ({ text: line.label, x, y, widthPx })));
}

function valuesNear(frame: Frame, plot: Plot, level: number): number[][] {
  const points: number[][] = [];
  for (const series of plot.series) {
    eachWithin(series, frame.span, (index) => {
      const y = plot.y(series.mean[index]);
      if (Math.abs(y - level) < 2 * HEIGHT_PX) points.push([frame.x((series.from_m[index] + series.to_m[index]) / 2), y]);
    });
  }
  return points;
}

function covers(label: Label, [x, y]: number[]): boolean {
  const isWithin = x > label.x - MARK_REACH_PX && x < label.x + label.widthPx + MARK_REACH_PX;
  return isWithin && Math.abs(y - label.y) < HEIGHT_PX / 2 + MARK_REACH_PX;
}

function overlap(one: Label, other: Label): boolean {
  return Math.abs(one.y - other.y) < HEIGHT_PX && one.x < other.x + other.widthPx && other.x < one.x + one.widthPx;
}
