/** The words around the strip chart: its site, its key, and a heading for each track. */

import { element, partsOf } from "../../lib/dom";
import type { Road } from "../../lib/map/road";
import { swatch } from "../../lib/swatch";
import { classKey } from "../appearance";
import type { Layer, Series } from "../data";
import { offer } from "../filters";
import { type Scene, whenChanged } from "../scene";
import type { View } from "../view";
import { basisBadge, conversions, joined, laneText, withUnit } from "../wording";
import type { Feed } from "./feed";
import type { Layout } from "./layout";
import { colourOf, type Track } from "./tracks";

export class Captions {
  private readonly whenTracksChange = whenChanged();
  private readonly sites: HTMLSelectElement;

  constructor(
    private readonly box: HTMLElement,
    private readonly view: View,
    chooseSite: (id: number) => void,
  ) {
    this.sites = box.querySelector("select")!;
    this.sites.addEventListener("change", () => chooseSite(Number(this.sites.value)));
    this.part("tall").addEventListener("click", () => view.set({ strip: view.get("strip") === "tall" ? null : "tall" }));
  }

  showHeader({ network, road, isStripTall }: Scene): void {
    offer(this.sites, network.roads.map((each) => element("option", { value: String(each.id) }, each.name)));
    if (this.sites.value !== String(road?.id)) this.sites.value = String(road?.id);
    this.part("no-line").hidden = Boolean(road?.box);
    this.part("tall").ariaPressed = String(isStripTall);
  }

  showTracks(scene: Scene, { rows, leftOut, sidePx }: Layout, feed: Feed): void {
    const plotted = rows.flatMap(({ track }) => track.layers).filter((layer) => !layer.classes.length).map((layer) => layer.key);
    const keys = pathKeys(scene.road!, feed.series.filter((each) => plotted.includes(each.quantity)));
    const headings = rows.map(({ track }) => headingOf(scene, track, feed));
    const offers = leftOut.map(({ family, layers }) => ({ family, key: layers[0].key }));
    this.part("tracks").classList.toggle("is-beside", sidePx > 0);
    Object.assign(this.part("tracks").style, { width: sidePx ? `${sidePx}px` : "", gridTemplateRows: rows.map((row) => `${row.heightPx}px`).join(" ") });
    this.whenTracksChange([keys, headings, offers], () => {
      this.part("key").replaceChildren(...keys.map(keyItem));
      const focused = this.box.querySelector<HTMLElement>("[data-quantity]:focus")?.dataset.quantity;
      this.part("tracks").replaceChildren(...headings.map((heading) => this.heading(heading)));
      this.part("left-out").replaceChildren(...offers.map(({ key, family }) => this.button(key, family, { class: "button quiet small" })));
      [...this.box.querySelectorAll<HTMLElement>("[data-quantity]")].find((each) => each.dataset.quantity === focused)?.focus();
    });
  }

  private heading({ key, title, isMapped, bases, beside, classes, note }: ReturnType<typeof headingOf>): HTMLElement {
    const button = this.button(key, title, { "aria-pressed": String(isMapped) });
    const others = beside.flatMap((each) => [element("span", {}, `beside ${each.name}`), ...each.bases.map(basisBadge)]);
    return element("div", {}, element("p", {}, button, ...bases.map(basisBadge), ...others, element("span", { class: "strip-classes" }, ...classes.map((each) => classKey(each, "span"))), element("span", { class: "muted", title: note }, note)));
  }

  private button(key: string, text: string, attributes: Record<string, string>): HTMLElement {
    const button = element("button", { type: "button", title: `Show on the map: ${text}`, "data-quantity": key, ...attributes }, text);
    button.addEventListener("click", () => this.view.set({ quantity: key, page: null }));
    return button;
  }

  private part(name: string): HTMLElement {
    return partsOf(this.box)(name);
  }
}

function headingOf(scene: Scene, { layers }: Track, feed: Feed) {
  const [layer] = layers;
  const series = feed.series.filter((each) => layers.some(({ key }) => key === each.quantity));
  const basesOf = ({ key }: Layer) => [...new Set(series.filter((each) => each.quantity === key).map((each) => each.basis))].sort();
  const absence = { loading: "", loaded: "No values on this stretch", failed: "Could not be loaded. Check the connection." };
  return {
    key: layer.key,
    title: withUnit(layer.label, layer),
    isMapped: layer === scene.layer,
    bases: basesOf(layer),
    beside: layers.slice(1).filter((each) => basesOf(each).length).map((each) => ({ name: each.short_label, bases: basesOf(each) })),
    classes: layer.classes.filter(({ id }) => series.some((each) => each.mean.includes(id))),
    note: series.length ? joined(...conversions(scene.catalogue, layer, series.map((each) => each.method))) : absence[feed.status],
  };
}

function pathKeys(road: Road, series: Series[]): [string, string][] {
  const name = (each: Series) => laneText(road, { ...each, lane: each.lane ?? undefined }).replace(/, (\w+) wheel path$/, " $1") || "No lane";
  return [...new Map(series.map((each) => [name(each), colourOf(road, each)]))].sort();
}

function keyItem([name, colour]: [string, string]): HTMLElement {
  return element("li", {}, swatch(colour, "swatch-line narrow"), name);
}
