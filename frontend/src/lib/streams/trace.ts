/** A small line chart that is cheap enough to redraw for a dozen streams at once. */

import { element } from "../dom";
import type { Series } from "./streams";

const SVG = "http://www.w3.org/2000/svg";

export interface Trace {
  label: string;
  unit: string;
  decimals: number;
  /** The scale spans at least this, so that noise is not drawn as if it were a step. */
  leastSpan: number;
  times: Series;
  values: Series;
  marks?: number[];
}

export function traceFigure({ label, unit, decimals, leastSpan, times, values, marks = [] }: Trace): HTMLElement | "" {
  const known = values.filter((value) => value !== null);
  if (known.length < 2) return "";
  const [low, high, start, end] = [Math.min(...known), Math.max(...known), times[0]!, times.at(-1)!];
  const span = 1.15 * Math.max(high - low, leastSpan);
  const x = (time: number) => ((100 * (time - start)) / (end - start || 1)).toFixed(2);
  const y = (value: number) => (50 - (100 * (value - (low + high) / 2)) / span).toFixed(1);
  const line = values.map((value, at) => (value === null ? "" : `${at && values[at - 1] !== null ? "L" : "M"}${x(times[at]!)} ${y(value)}`));
  const svg = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
  svg.append(shape("path", { class: "mark", d: marks.map((time) => `M${x(time)} 0V100`).join("") }), shape("path", { d: line.join("") }));
  const range = `${low.toFixed(decimals)} to ${high.toFixed(decimals)} ${unit}`;
  const caption = element("figcaption", {}, element("span", {}, `${label}, last ${Math.round(end - start)} s`), element("span", {}, range));
  return element("figure", { class: "stream-trace" }, caption, svg);
}

function shape(tag: string, attributes: Record<string, string>): SVGElement {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}
