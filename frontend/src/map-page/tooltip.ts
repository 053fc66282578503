/** The card that follows the pointer over the map and the strip chart. */

import { element } from "../lib/dom";
import { dateText, grouped } from "../lib/numbers";
import type { Layer, Reading } from "./data";
import type { Scene } from "./scene";
import { basisBadge, joined, laneText, methodLabel, rangeText, stationsText, valueText } from "./wording";

const GAP_PX = 14;
const MOST_READINGS = 4;

export class Tooltip {
  constructor(private readonly card: HTMLElement) {}

  /** The position is in the window's coordinates. */
  show(scene: Scene, readings: Reading[], x: number, y: number): void {
    this.card.hidden = readings.length === 0;
    if (this.card.hidden) return;
    const more = readings.length - MOST_READINGS;
    this.card.replaceChildren(
      ...readings.slice(0, MOST_READINGS).flatMap((reading) => describe(scene, reading)),
      ...(more > 0 ? [element("p", { class: "muted" }, `and ${more} more`)] : []),
    );
    const { offsetWidth: width, offsetHeight: height } = this.card;
    const left = x + GAP_PX + width < innerWidth ? x + GAP_PX : Math.max(0, x - GAP_PX - width);
    this.card.style.translate = `${Math.round(left)}px ${Math.round(y - GAP_PX - height > 0 ? y - GAP_PX - height : y + GAP_PX)}px`;
  }

  hide(): void {
    this.card.hidden = true;
  }

  get text(): string {
    return this.card.hidden ? "" : this.card.innerText;
  }
}

function describe({ network, catalogue }: Scene, reading: Reading): HTMLElement[] {
  const layer = catalogue.quantities.find((each) => each.key === reading.quantity);
  if (!layer) return [];
  const road = network.roads.find((each) => each.id === reading.site);
  const lines = [
    spread(layer, reading),
    joined(stationsText(road, reading), laneText(road, reading)),
    joined(methodLabel(catalogue, reading.method), dateText(reading.date)),
  ];
  const value = element("strong", {}, valueText(layer, reading.value));
  return [
    element(
      "div", {},
      element("p", { class: "cluster" }, layer.short_label, value, basisBadge(reading.basis)),
      ...lines.filter(Boolean).map((line) => element("p", { class: "muted" }, line)),
    ),
  ];
}

function spread(layer: Layer, { count, min, max, low, high }: Reading): string {
  return joined(
    count > 1 && !layer.classes.length && `Mean of ${grouped(count)}, from ${rangeText(layer, min, max)}`,
    low !== undefined && high !== undefined && `Prediction interval ${rangeText(layer, low, high)}`,
  );
}
