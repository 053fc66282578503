/** What the map's colours and marks mean, and what it leaves out. */

import { element } from "../lib/dom";
import { colourScale } from "../lib/map/colour-scale";
import { counted } from "../lib/numbers";
import { classKey, markOf, narrowMethods, shapeSwatch } from "./appearance";
import { type Layer, loadCatalogue } from "./data";
import { isFiltered, type Scene, whenChanged } from "./scene";
import { basisBadge, conversions, methodLabel, numberText, withUnit } from "./wording";

export class Legend {
  private readonly whenChanged = whenChanged();
  private latest = 0;

  constructor(private readonly box: HTMLElement) {}

  show(scene: Scene): void {
    const { layer, filters, edition } = scene;
    this.whenChanged([layer?.key, filters, edition], async () => {
      const turn = ++this.latest;
      this.box.hidden = !layer;
      if (!layer) return;
      const matching = isFiltered(scene) ? await filtered(scene, layer) : layer;
      if (turn === this.latest) this.box.replaceChildren(...content(scene, layer, matching));
    });
  }
}

async function filtered(scene: Scene, layer: Layer): Promise<Layer | undefined> {
  const { quantities } = await loadCatalogue({ ...scene.filters, quantity: layer.key }).catch(() => scene.catalogue);
  return quantities.find((each) => each.key === layer.key);
}

function content(scene: Scene, layer: Layer, matching: Layer | undefined): Node[] {
  const title = element("h2", {}, withUnit(layer.label, layer));
  if (!matching) return [title, element("p", {}, "No values match these filters.")];
  return [
    element("div", { class: "cluster apart" }, title, ...matching.bases.map(basisBadge)),
    ...(layer.classes.length
      ? [element("ul", {}, ...matching.classes.map((each) => classKey(each)))]
      : [ramp(layer), element("ul", {}, ...matching.methods.map((method) => methodKey(scene, matching, method, narrowMethods(layer))))]),
    element("div", { class: "muted" }, ...cautions(scene, matching).map((caution) => element("p", {}, caution))),
  ];
}

function ramp(layer: Layer): HTMLElement {
  const { low, high, colours } = colourScale(layer);
  const bar = element("div", { class: "legend-ramp" });
  bar.style.background = `linear-gradient(to right, ${colours.join()})`;
  const ends = [`≤ ${numberText(layer, low)}`, numberText(layer, (low + high) / 2), `≥ ${numberText(layer, high)}`];
  return element("div", {}, bar, element("div", { class: "legend-ticks" }, ...ends.map((text) => element("span", {}, text))));
}

function methodKey(scene: Scene, layer: Layer, method: string, narrow: string[]): HTMLElement {
  const line = !layer.line_methods.includes(method) ? null : narrow.includes(method) ? "narrow" : "";
  const swatches = [...(line === null ? [] : [element("span", { class: `swatch-line ${line}` })]), shapeSwatch(markOf(method).shape)];
  return element("li", {}, ...swatches, methodLabel(scene.catalogue, method));
}

function cautions(scene: Scene, layer: Layer): string[] {
  return [
    ...conversions(scene.catalogue, layer, layer.methods),
    layer.bases.includes("indicative") ? "Hollow marks are indicative: a guide that never counts in a decision." : "",
    layer.unmapped ? `Not on the map: ${counted(layer.unmapped, "value")} with no coordinates.` : "",
  ].filter(Boolean);
}
