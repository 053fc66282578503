/** The long section of a pass, with a handle on each edge between layers. */

import { element } from "../dom";
import type { Stations } from "../map/stations";
import { type Draft, FORMATION_COLOUR, heightText, type Pass, type Top } from "./draft";

const MARGIN_SHARE = 0.04;
const TICK_PX = 90;
const SNAP_PX = 6;
const MOST_BANDS = 5;
const KEY_STEPS_M: Record<string, number> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };

export class Section {
  private readonly body = element("div", { class: "survey-body" });
  private readonly handles = element("div", { class: "survey-handles" });
  private readonly fromM: number;
  private readonly lengthM: number;

  constructor(
    private readonly root: HTMLElement,
    private readonly pass: Pass,
    private readonly draft: Draft,
    private readonly stations: Stations,
    private readonly canEdit: boolean,
  ) {
    const ends = [...pass.proposed, ...(pass.confirmed ?? [])].flatMap((each) => [each.from_m, each.to_m]);
    const [first, last] = [Math.min(...ends), Math.max(...ends)];
    this.fromM = first - MARGIN_SHARE * (last - first);
    this.lengthM = (last - first) * (1 + 2 * MARGIN_SHARE);
    const stage = element("div", { class: "survey-stage" }, this.body, this.handles);
    root.replaceChildren(this.stepRow(), stage, this.doubtRow(), this.knownRow(), this.tickRow());
    new ResizeObserver(() => {
      if (!root.clientWidth) return;
      root.lastElementChild!.replaceWith(this.tickRow());
      this.stagger();
    }).observe(root);
    draft.onChange((isReshaped) => this.draw(isReshaped));
  }

  private draw(isReshaped: boolean): void {
    const { edges, tops } = this.draft;
    this.body.replaceChildren(...tops.map((top, index) => this.placed(this.column(top), edges[index], edges[index + 1])));
    if (!this.canEdit) return;
    if (isReshaped) this.handles.replaceChildren(...edges.map((_, edge) => this.handle(edge)));
    for (const [edge, handle] of [...this.handles.children].entries()) {
      const [least, most] = this.draft.reach(edge);
      const label = this.stations.label(edges[edge], 1);
      this.placed(handle as HTMLElement, edges[edge]).dataset.label = label;
      const values = { min: least.toFixed(1), max: most.toFixed(1), now: edges[edge].toFixed(1), text: label };
      for (const [name, value] of Object.entries(values)) handle.setAttribute(`aria-value${name}`, value);
    }
    this.stagger();
  }

  /** Handles that would overlap share the height between them, so that each can be touched. */
  private stagger(): void {
    const crowds: HTMLElement[][] = [];
    let reachPx = -Infinity;
    for (const handle of this.handles.querySelectorAll<HTMLElement>(".survey-handle")) {
      if (handle.offsetLeft > reachPx) crowds.push([]);
      crowds.at(-1)!.push(handle);
      reachPx = handle.offsetLeft + handle.offsetWidth;
    }
    for (const crowd of crowds) {
      const bands = Math.min(crowd.length, MOST_BANDS);
      for (const [place, { style }] of crowd.entries()) {
        style.setProperty("--bands", String(bands));
        style.setProperty("--band", String(place % bands));
      }
    }
  }

  /** Every layer up to the one on top, each as thick as its share of the stack allows. */
  private column(top: Top): HTMLElement {
    if (top === "unknown") return element("div", { class: "survey-column unknown" });
    const { layers } = this.pass;
    const weights = layers.map((layer) => Math.sqrt(layer.thickness_mm));
    const total = weights.reduce((sum, weight) => sum + weight);
    const count = layers.findIndex((layer) => layer.id === top) + 1;
    const blocks = layers.slice(0, count).map((layer, level) => block(layer.colour, `${(84 * weights[level]) / total}%`));
    const name = element("span", { class: "survey-name" }, layers[count - 1]?.name ?? "Formation");
    return element("div", { class: "survey-column" }, block(FORMATION_COLOUR, "8%"), ...blocks, name);
  }

  private handle(edge: number): HTMLElement {
    const label = edge === 0 ? "Start" : edge === this.draft.tops.length ? "End" : `Edge ${edge}`;
    const handle = element("div", { class: "survey-handle", role: "slider", tabindex: "0", "aria-label": label });
    handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
    handle.addEventListener("pointermove", (event) => {
      if (handle.hasPointerCapture(event.pointerId)) this.draft.move(edge, this.pointedAt(event));
    });
    handle.addEventListener("keydown", (event) => {
      if (!(event.key in KEY_STEPS_M)) return;
      event.preventDefault();
      this.draft.move(edge, this.draft.edges[edge] + KEY_STEPS_M[event.key] * (event.shiftKey ? 0.1 : 1));
    });
    return handle;
  }

  /** It snaps to a step that the robot felt. */
  private pointedAt(event: PointerEvent): number {
    const { left, width } = this.body.getBoundingClientRect();
    const atM = this.fromM + this.lengthM * Math.min(Math.max((event.clientX - left) / width, 0), 1);
    const isNear = (stepM: number | null) => stepM !== null && Math.abs(stepM - atM) < (SNAP_PX * this.lengthM) / width;
    return this.pass.steps.find((step) => isNear(step.at_m))?.at_m ?? Math.round(atM * 10) / 10;
  }

  private stepRow(): HTMLElement {
    const marks = this.pass.steps.flatMap((step) => {
      const words = `${heightText(step, this.root.dataset) || step.direction}${step.doubt ? "?" : ""}`;
      const mark = element("span", { class: `survey-step${step.doubt ? " doubtful" : ""}`, title: step.doubt }, words);
      return step.at_m === null ? [] : [this.placed(mark, step.at_m)];
    });
    return element("div", { class: "survey-row steps", "aria-hidden": "true" }, ...marks);
  }

  private doubtRow(): HTMLElement {
    const marks = this.pass.doubts.map(({ from_m, to_m, message }) =>
      this.placed(element("span", { class: "survey-doubt", title: message }, "?"), from_m, to_m),
    );
    return element("div", { class: "survey-row doubts", "aria-hidden": "true", ...(marks.length ? {} : { hidden: "" }) }, ...marks);
  }

  private knownRow(): HTMLElement {
    const toM = this.fromM + this.lengthM;
    const bands = this.pass.known.filter((each) => each.to_m > this.fromM && each.from_m < toM).map((each) => {
      const layer = this.pass.layers.find(({ id }) => id === each.layer);
      const band = Object.assign(block(layer?.colour ?? FORMATION_COLOUR, "100%"), { title: layer?.name ?? "No layer known" });
      return this.placed(band, each.from_m, each.to_m);
    });
    const caption = element("span", { class: "survey-caption" }, "Known before");
    return element("div", { class: "survey-row known", "aria-hidden": "true" }, ...bands, caption);
  }

  private tickRow(): HTMLElement {
    const step = this.stations.step((TICK_PX * this.lengthM) / this.root.clientWidth);
    const ticks = this.stations.ticks(this.fromM + 0.02 * this.lengthM, this.fromM + 0.98 * this.lengthM, step);
    const labels = ticks.map(({ distanceM, label }) => this.placed(element("span", {}, label), distanceM));
    return element("div", { class: "survey-row ticks", "aria-hidden": "true" }, ...labels);
  }

  private placed(mark: HTMLElement, fromM: number, toM?: number): HTMLElement {
    const percent = (atM: number) => 100 * Math.min(Math.max((atM - this.fromM) / this.lengthM, 0), 1);
    mark.style.left = `${percent(fromM)}%`;
    if (toM !== undefined) mark.style.width = `${percent(toM) - percent(fromM)}%`;
    return mark;
  }
}

function block(colour: string, height: string): HTMLElement {
  const made = element("div", { class: "survey-block" });
  Object.assign(made.style, { background: colour, height });
  return made;
}
