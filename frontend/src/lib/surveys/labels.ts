/** The labels of a log, as a table that dragging on the plot adds to. */

import { getJson, sendJson } from "../api";
import { element, type Parts } from "../dom";
import { button } from "./extent-table";

export interface Span {
  start_s: number;
  end_s: number;
  direction: "up" | "down";
}

interface Saved {
  spans: Span[];
  origin: string;
}

const ORIGINS: Record<string, string> = {
  person: "Saved. This log is a training example.",
  column: "From the log's label column. This log is a training example.",
  "": "Not labelled yet.",
};

export class Labels {
  spans: Span[] = [];

  constructor(
    private readonly part: Parts,
    private readonly address: string,
    private readonly redraw: () => void,
  ) {}

  async load(): Promise<void> {
    this.take(await getJson<Saved>(this.address));
  }

  /** What it overlaps gives way. */
  add(span: Span): void {
    this.replace([...this.spans.filter((other) => other.end_s <= span.start_s || other.start_s >= span.end_s), span]);
  }

  replace(spans: Span[]): void {
    const tenth = (seconds: number) => Math.round(seconds * 10) / 10;
    const rounded = spans.map(({ start_s, end_s, direction }) => ({ start_s: tenth(start_s), end_s: tenth(end_s), direction }));
    this.spans = rounded.sort((one, other) => one.start_s - other.start_s);
    this.part("label-rows").replaceChildren(...this.spans.map((span, index) => this.row(span, index)));
    this.part("label-table").hidden = !spans.length;
    this.changed();
  }

  async save(): Promise<void> {
    await this.trying(async () => this.take(await sendJson<Saved>(this.address, { spans: this.spans }, "PUT")));
  }

  async clear(): Promise<void> {
    await this.trying(() => sendJson(this.address, undefined, "DELETE").then(() => this.load()));
  }

  private async trying(work: () => Promise<void>): Promise<void> {
    await work().catch((error: Error) => (this.part("label-state").textContent = error.message));
  }

  private take({ spans, origin }: Saved): void {
    this.replace(spans);
    this.part("label-state").textContent = ORIGINS[origin];
    this.part("labels").removeAttribute("data-unsaved");
  }

  private changed(): void {
    this.part("label-state").textContent = "Not saved yet.";
    this.part("labels").setAttribute("data-unsaved", "");
    this.redraw();
  }

  private row(span: Span, index: number): HTMLElement {
    const time = (key: "start_s" | "end_s", name: string) => {
      const input = element("input", { type: "number", step: "any", min: "0", value: String(span[key]), "aria-label": `${name} of label ${index + 1}` });
      input.addEventListener("change", () => ((span[key] = input.valueAsNumber || 0), this.changed()));
      return input;
    };
    const select = element("select", { "aria-label": `Direction of label ${index + 1}` }, element("option", {}, "up"), element("option", {}, "down"));
    select.value = span.direction;
    select.addEventListener("change", () => ((span.direction = select.value as Span["direction"]), this.changed()));
    const remove = button("trash", `Remove label ${index + 1}`, () => {
      this.replace(this.spans.filter((other) => other !== span));
      this.part("label-add").focus();
    });
    return element("tr", {}, ...[time("start_s", "Start"), time("end_s", "End"), select, remove].map((control) => element("td", {}, control)));
  }
}
