/** Values and places in the project's own units and words. */

import { element } from "../lib/dom";
import type { Road } from "../lib/map/road";
import { grouped } from "../lib/numbers";
import { classOf } from "./appearance";
import type { Catalogue, Layer, Reading } from "./data";

export const WHEEL_PATHS: Record<string, string> = { left: "Left wheel path", centre: "Between wheel paths", right: "Right wheel path" };

export function numberText(layer: Layer, value: number): string {
  if (layer.classes.length) return classOf(layer, value).name;
  const { display } = layer;
  const digits = { minimumFractionDigits: display.decimals, maximumFractionDigits: display.decimals };
  return grouped(value * display.factor, digits);
}

export function valueText(layer: Layer, value: number): string {
  return `${numberText(layer, value)} ${layer.display.unit}`.trim();
}

export function rangeText(layer: Layer, low: number, high: number): string {
  return `${numberText(layer, low)} to ${numberText(layer, high)}`;
}

export function withUnit(label: string, { display }: Layer): string {
  return display.unit && display.unit !== label ? `${label} (${display.unit})` : label;
}

export function methodLabel(catalogue: Catalogue, key: string): string {
  return catalogue.methods.find((method) => method.key === key)?.label ?? key;
}

/** How these methods' values were worked out. Each conversion is given once. */
export function conversions(catalogue: Catalogue, layer: Layer, methods: string[]): string[] {
  const notes = layer.notes.filter(({ method }) => methods.includes(method));
  return [...new Set(notes.map(({ note }) => note))].map((note) => {
    const labels = notes.filter((each) => each.note === note).map(({ method }) => methodLabel(catalogue, method));
    return layer.derived ? note : `${labels.join(", ")}: ${note}`;
  });
}

export function pathText(laneName: string | null | undefined, wheelPath: string | undefined): string {
  const path = wheelPath ? WHEEL_PATHS[wheelPath] : "";
  return laneName ? [laneName, path.toLowerCase()].filter(Boolean).join(", ") : path;
}

export function laneText(road: Road | undefined, { lane, wheel_path }: Pick<Reading, "lane" | "wheel_path">): string {
  return pathText(road?.lanes.find((each) => each.id === lane)?.name, wheel_path);
}

export function stationsText(road: Road | undefined, { from_m, to_m }: Reading): string {
  if (!road || from_m === undefined || to_m === undefined) return "";
  const decimals = to_m - from_m < 5 ? 1 : 0;
  return [...new Set([from_m, to_m].map((at) => road.stations.label(at, decimals)))].join(" to ");
}

export function joined(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** A copy of the page's own badge, which explains the basis when pointed at. */
export function basisBadge(basis: string): Node {
  const badges = document.querySelector<HTMLTemplateElement>("#basis-badges")!.content;
  return badges.querySelector(`.${CSS.escape(basis)}`)?.cloneNode(true) ?? element("span", { class: "badge" }, basis);
}
