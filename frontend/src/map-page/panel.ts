/** A test's evidence beside the map, or the choice between several. */

import htmx from "htmx.org";

import { element, partsOf } from "../lib/dom";
import { counted, dateText } from "../lib/numbers";
import { toast } from "../lib/toast";
import type { Reading } from "./data";
import { type Hit, type Hits, onlyTest, testsBehind } from "./picking";
import type { Scene } from "./scene";
import type { View } from "./view";
import { basisBadge, joined, methodLabel, pathText, rangeText, valueText } from "./wording";

export class Panel {
  private readonly body: HTMLElement;
  private readonly back: HTMLElement;
  private readonly heading: HTMLElement;
  private opener: Element | null = null;
  private test: number | null = null;
  private choices: { title: string; content: Node } | null = null;
  private latestPick = 0;

  constructor(
    private readonly panel: HTMLElement,
    private readonly view: View,
  ) {
    const part = partsOf(panel);
    [this.body, this.back, this.heading] = ["body", "back", "heading"].map(part);
    part("close").addEventListener("click", () => this.close());
    this.back.addEventListener("click", () => view.set({ test: null }));
    document.addEventListener("keydown", (event) => {
      const isForAnother = event.defaultPrevented || document.querySelector("dialog[open], .menu[open]");
      if (event.key === "Escape" && !panel.hidden && !isForAnother) this.close();
    });
    for (const failure of ["htmx:responseError", "htmx:sendError"]) this.body.addEventListener(failure, (event) => this.fail(event));
  }

  show({ test }: Scene): void {
    if (test === this.test) return;
    this.test = test;
    if (test) this.showTest(test);
    else if (this.choices) this.showChoices();
    else this.hide();
  }

  open(test: number): void {
    this.latestPick++;
    this.choices = null;
    this.back.hidden = true;
    this.view.set({ test });
  }

  /** Opens the test behind these readings, or lists them if there are several. */
  async pick(scene: Scene, readings: Reading[]): Promise<void> {
    const test = onlyTest(readings);
    if (test) return this.open(test);
    const turn = ++this.latestPick;
    const found = await testsBehind(scene, readings).catch(() => null);
    if (turn !== this.latestPick) return;
    if (!found) return toast("The tests here could not be loaded. Try again.");
    // The layer on top belongs to no test.
    if (!found.hits.length) return;
    if (found.hits.length === 1 && !found.isPartial) return this.open(found.hits[0].test);
    this.choices = { title: `${counted(found.hits.length, "test")} here`, content: this.list(scene, found) };
    this.test = null;
    this.showChoices();
    this.view.set({ test: null });
  }

  private close(): void {
    this.latestPick++;
    this.choices = this.test = null;
    this.hide();
    this.view.set({ test: null });
  }

  private reveal(title: string): void {
    if (!this.panel.contains(document.activeElement)) this.opener = document.activeElement;
    this.heading.textContent = title;
    this.back.hidden = !(this.test && this.choices);
    this.panel.hidden = false;
    this.panel.focus({ preventScroll: true });
  }

  private hide(): void {
    const hadFocus = this.panel.contains(document.activeElement);
    this.panel.hidden = true;
    this.replaceBody();
    if (hadFocus && this.opener instanceof HTMLElement) this.opener.focus({ preventScroll: true });
  }

  private showTest(test: number): void {
    this.reveal("Test");
    this.replaceBody(element("p", { class: "muted panel-loading" }, "Loading…"));
    const url = `/projects/${document.body.dataset.projectId}/tests/${test}/panel/`;
    // A request that fails or is overtaken rejects, and `fail` or its successor has the last word.
    htmx.ajax("get", url, { source: this.body, target: this.body }).catch(() => {});
  }

  private showChoices(): void {
    this.reveal(this.choices!.title);
    this.replaceBody(this.choices!.content);
  }

  /** Through htmx, so that the old content's widgets and live triggers end. */
  private replaceBody(...content: Node[]): void {
    htmx.trigger(this.body, "htmx:abort");
    htmx.swap(this.body, "", { swapStyle: "innerHTML", swapDelay: 0, settleDelay: 0 });
    this.body.append(...content);
  }

  private fail(event: Event): void {
    if (event.target !== this.body) return;
    event.stopPropagation();
    const isGone = (event as CustomEvent).detail.xhr.status === 404;
    const message = isGone ? "This project has no such test. It may have been removed." : "The test could not be loaded. Close this and try again.";
    this.body.replaceChildren(element("p", { class: "notice error" }, message));
  }

  private list(scene: Scene, { hits, isPartial }: Hits): HTMLElement {
    const items = hits.map((hit) => {
      const button = element("button", { type: "button" }, ...summary(scene, hit));
      button.addEventListener("click", () => this.view.set({ test: hit.rows[0].test }));
      return element("li", {}, button);
    });
    const more = isPartial ? [element("p", { class: "notice small" }, "There may be more. Zoom in to tell them apart.")] : [];
    return element("div", { class: "stack tight" }, element("ul", { class: "test-choices" }, ...items), ...more);
  }
}

function summary(scene: Scene, { layer, rows }: Hit): Node[] {
  const [row] = rows;
  const values = rows.map((each) => each.value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const value = least === most ? valueText(layer, least) : `${rangeText(layer, least, most)} ${layer.display.unit}`;
  return [
    element("strong", {}, row.test_name ?? ""),
    element("span", { class: "cluster" }, `${layer.short_label} ${value}`, basisBadge(row.basis)),
    element("span", { class: "muted" }, joined(row.from_station, pathText(row.lane_name, row.wheel_path))),
    element("span", { class: "muted" }, joined(methodLabel(scene.catalogue, row.method), dateText(row.date))),
  ];
}
