/** How a value and a method look, the same on the map, the strip chart and the legend. */

import { element } from "../lib/dom";
import { swatch } from "../lib/swatch";
import type { Layer } from "./data";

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
