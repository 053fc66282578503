/** Where each limit's label goes: near its line, clear of the points, and never over another. */

import type { LimitLine } from "./limits";
import { eachWithin, type Frame, isMark, type Plot } from "./tracks";

const HEIGHT_PX = 12;
const MARK_REACH_PX = 4;
const STEPS_ALONG = 16;
const SHIFTS_PX = [0, 8, -8, 12, -12, 16, -16, 20, -20, 24, -24];
// What it costs to cover a value, in pixels away from the line.
const COST_PX = { mark: 100, line: 0.2 };
// Past its line's end a label is less plainly that line's, but better than one under a mark.
const PAST_END_COST_PX = 30;

interface Label {
  text: string;
  x: number;
  y: number;
  widthPx: number;
}

interface Obstacle {
  x: number;
  y: number;
  costPx: number;
}

export function endsOf(frame: Frame, line: LimitLine): [number, number] {
  return [Math.max(frame.x(line.from_m), frame.left), Math.min(frame.x(line.to_m), frame.right)];
}

export function placeLabels(frame: Frame, plot: Plot, widthOf: (text: string) => number): Label[] {
  const placed: Label[] = [];
  const obstacles = plot.limits.length ? obstaclesOf(frame, plot) : [];
  // Highest first, so that labels that must leave their lines tend to keep their order.
  for (const line of plot.limits.toSorted((one, other) => other.value - one.value)) {
    const [from, to] = endsOf(frame, line);
    const widthPx = widthOf(line.label);
    const free = placesOf(frame, plot, line, widthPx).filter((one) => !placed.some((other) => overlap(one, other)));
    if (!free.length) continue;
    const near = obstacles.filter(({ x }) => x > from - MARK_REACH_PX && x < to + widthPx + 2 * MARK_REACH_PX);
    const costs = free.map((label) => Math.abs(label.y - plot.y(line.value)) + coveringCost(label, near) + (label.x > to ? PAST_END_COST_PX : 0));
    placed.push(free[costs.indexOf(Math.min(...costs))]);
  }
  return placed;
}

/** From left to right: on the line, and then ever further under and over it. */
function placesOf(frame: Frame, plot: Plot, line: LimitLine, widthPx: number): Label[] {
  const [from, to] = endsOf(frame, line);
  const roomPx = to - from - 2 - widthPx;
  if (roomPx < 0) return [];
  const starts = Array.from({ length: STEPS_ALONG + 1 }, (_, step) => from + 2 + (roomPx * step) / STEPS_ALONG);
  const within = (y: number) => Math.min(Math.max(y, plot.top + HEIGHT_PX / 2), plot.bottom - HEIGHT_PX / 2);
  const levels = new Set(SHIFTS_PX.map((shift) => within(plot.y(line.value) + shift)));
  const places = [...levels].flatMap((y) => starts.map((x) => ({ x, y })));
  // Only level with its own line, or it would seem to name another.
  if (to + MARK_REACH_PX + widthPx <= frame.right) places.push({ x: to + MARK_REACH_PX, y: within(plot.y(line.value)) });
  return places.map((place) => ({ text: line.label, ...place, widthPx }));
}

function obstaclesOf(frame: Frame, plot: Plot): Obstacle[] {
  const obstacles: Obstacle[] = [];
  for (const series of plot.series) {
    eachWithin(series, frame.span, (index) => {
      const costPx = COST_PX[isMark(frame, { series, index }) ? "mark" : "line"];
      obstacles.push({ x: frame.x((series.from_m[index] + series.to_m[index]) / 2), y: plot.y(series.mean[index]), costPx });
    });
  }
  return obstacles;
}

function coveringCost(label: Label, obstacles: Obstacle[]): number {
  return obstacles.reduce((sum, each) => (covers(label, each) ? sum + each.costPx : sum), 0);
}

function covers(label: Label, { x, y }: Obstacle): boolean {
  const isWithin = x > label.x - MARK_REACH_PX && x < label.x + label.widthPx + MARK_REACH_PX;
  return isWithin && Math.abs(y - label.y) < HEIGHT_PX / 2 + MARK_REACH_PX;
}

function overlap(one: Label, other: Label): boolean {
  return Math.abs(one.y - other.y) < HEIGHT_PX && one.x < other.x + other.widthPx && other.x < one.x + one.widthPx;
}
