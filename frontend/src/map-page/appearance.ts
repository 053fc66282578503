/** How a value and a method look, the same on the map, the strip chart and the legend. */

import { element } from "../lib/dom";
import { roundStep } from "../lib/map/stations";
import { swatch } from "../lib/swatch";
import type { Layer } from "./data";

// Viridis and plasma: lightness rises steadily, so they read without colour vision and in print.
const MEASURED_RAMP = ["#440154", "#443983", "#31688e", "#21918c", "#35b779", "#90d743", "#fde725"];
const PREDICTED_RAMP = ["#0d0887", "#5c01a6", "#9c179e", "#cc4778", "#ed7953", "#fdb42f", "#f0f921"];

export interface ColourScale {
  low: number;
  high: number;
  colours: string[];
}

/** Its ends are round in the displayed unit, so one more result seldom recolours the map. */
export function colourScale(layer: Pick<Layer, "display" | "range" | "derived">): ColourScale {
  const { factor, decimals } = layer.display;
  const [low, high] = layer.range.map((value) => value * factor);
  // Values that barely differ must not be spread over the whole ramp. Decibels are ratios already.
  const leastHalf = layer.display.unit.startsWith("dB") ? 2 : Math.abs(low + high) * 0.05;
  const half = Math.max((high - low) / 2, leastHalf, 2 * 10 ** -decimals);
  const step = Math.max(roundStep(half / 5), 10 ** -decimals);
  const middle = (low + high) / 2;
  const floor = Math.floor((middle - half) / step + 1e-9) * step;
  return {
    low: (low >= 0 ? Math.max(0, floor) : floor) / factor,
    high: (Math.ceil((middle + half) / step - 1e-9) * step) / factor,
    colours: layer.derived ? PREDICTED_RAMP : MEASURED_RAMP,
  };
}

export const UNKNOWN_CLASS = { name: "Unknown", colour: "#9aa3ad" };

export function classOf(layer: Layer, value: number): { name: string; colour: string } {
  return layer.classes.find((each) => each.id === value) ?? UNKNOWN_CLASS;
}

export function classKey({ name, colour }: { name: string; colour: string }, tag: "li" | "span" = "li"): HTMLElement {
  return element(tag, { class: "class-key" }, swatch(colour, "swatch-line"), name);
}

export type Shape = "circle" | "diamond" | "square" | "triangle" | "wedge";

interface Mark {
  shape: Shape;
  /** Drawn narrow and on top, so that it shows where another method covers the same path. */
  isNarrow: boolean;
}

export const METHOD_MARKS: Record<string, Mark> = {
  readings: { shape: "circle", isNarrow: false },
  profile: { shape: "diamond", isNarrow: true },
  scan: { shape: "square", isNarrow: false },
  photo: { shape: "wedge", isNarrow: false },
};
export const OTHER_MARK: Mark = { shape: "triangle", isNarrow: false };

export function markOf(method: string): Mark {
  return METHOD_MARKS[method] ?? OTHER_MARK;
}

/** The layer's methods that are drawn narrow. A method with no rival has the whole width. */
export function narrowMethods(layer: Layer): string[] {
  return layer.line_methods.length > 1 ? layer.line_methods.filter((method) => markOf(method).isNarrow) : [];
}

/** Around a centre, for a radius of 1. The corners show behind a circle at the same place. */
export const OUTLINES: Record<Shape, [number, number][]> = {
  circle: regular(24, 1, 0),
  diamond: regular(4, 1.25, 0),
  square: regular(4, 1.45, 0.5),
  triangle: regular(3, 1.45, 0),
  wedge: regular(3, 1.45, 0.5),
};

function regular(corners: number, radius: number, turn: number): [number, number][] {
  return Array.from({ length: corners }, (_, corner) => {
    const angle = (2 * Math.PI * (corner + turn)) / corners;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

export function shapeSwatch(shape: Shape): HTMLElement {
  const made = element("span", { class: "swatch-shape" });
  made.style.clipPath = `polygon(${OUTLINES[shape].map(([x, y]) => `${50 + x * 34}% ${50 + y * 34}%`).join()})`;
  return made;
}
