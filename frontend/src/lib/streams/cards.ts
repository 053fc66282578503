/** A card for each stream. Its button outlasts every refresh, and so keeps the focus. */

import { sendJson } from "../api";
import { badge, element } from "../dom";
import { clock } from "../numbers";
import { SERIES_COLOURS } from "../plot";
import { swatch } from "../swatch";
import { toast } from "../toast";
import type { Provisional, Stream } from "./streams";
import { traceFigure } from "./trace";

type Unit = { unit: string; factor: number; decimals: number };
type Part = Node | string;

const SILENT_AFTER_S = 10;
const STEPS_LISTED = 4;
const UNCALIBRATED = "No calibration applies yet, so levels are relative to the recorder's full scale.";
const NONE = "–";
const units: Record<"height" | "speed", Unit> = JSON.parse(document.getElementById("live-units")!.textContent!);

export function colourOf(stream: Stream): string {
  return SERIES_COLOURS[stream.id % SERIES_COLOURS.length];
}

export class Cards {
  private readonly shown = new Map<number, { card: HTMLElement; body: HTMLElement; drawn: string }>();

  /** With the streams' address, each card can close its stream. */
  constructor(
    private readonly root: HTMLElement,
    private readonly address?: string,
  ) {}

  show(streams: Stream[], nowMs: number): void {
    for (const [id, { card }] of this.shown) {
      if (streams.some((stream) => stream.id === id)) continue;
      card.remove();
      this.shown.delete(id);
    }
    for (const stream of streams) {
      const entry = this.shown.get(stream.id) ?? this.add(stream);
      const [words, tone] = standing(stream, nowMs);
      const drawn = JSON.stringify([words, stream.missing_count, stream.provisional]);
      if (entry.drawn === drawn) continue;
      entry.drawn = drawn;
      entry.body.replaceChildren(...contents(stream, badge(words, tone)));
      const { step_count, segment_count, duration_s } = stream.provisional;
      Object.assign(entry.card.dataset, { found: step_count ?? segment_count ?? 0, seconds: duration_s ?? 0 });
    }
  }

  private add(stream: Stream) {
    const body = element("div", { class: "stack" });
    const card = element("section", { class: "card stream", "aria-label": stream.name, "data-stream": String(stream.id) }, body);
    if (this.address) card.append(element("div", { class: "cluster" }, closeButton(stream, this.address)));
    this.root.append(card);
    return this.shown.set(stream.id, { card, body, drawn: "" }).get(stream.id)!;
  }
}

function closeButton(stream: Stream, address: string): HTMLElement {
  const button = element("button", { type: "button", class: "button", "aria-label": `Close and analyse ${stream.name}` }, "Close and analyse");
  button.addEventListener("click", () => {
    if (!confirm(`Close ${stream.name}? What has arrived is analysed. If the device goes on, that is a new stream.`)) return;
    sendJson(`${address}${stream.id}/close/`, {}).catch((error) => toast(error.message));
  });
  return button;
}

function standing(stream: Stream, nowMs: number): [string, string] {
  if (stream.state === "closing") return ["Closing", "info"];
  const silentS = (nowMs - Date.parse(stream.heard_at)) / 1000;
  return silentS > SILENT_AFTER_S ? [`Silent for ${clock(silentS)}`, "warn"] : ["Receiving", "good"];
}

function contents(stream: Stream, state: HTMLElement): Part[] {
  const live = stream.provisional;
  const head = element("div", { class: "cluster apart" }, element("h2", {}, swatch(colourOf(stream)), stream.name), element("div", { class: "cluster" }, state, badge("Provisional", "")));
  const where = live.place || (live.trail?.length ? "On none of the project's sites" : "No position");
  const facts = live.duration_s ? `${clock(live.duration_s)} · ${where}` : "Waiting for the first seconds";
  const missing = stream.missing_count ? ` · Batches missing: ${stream.missing_count}` : "";
  return [
    element("div", { class: "stack tight" }, head, element("p", { class: "small muted" }, facts + missing)),
    live.note ? element("p", { class: "notice warning" }, live.note) : "",
    ...(live.duration_s ? (stream.method === "survey" ? survey(live) : drive(live)) : []),
  ];
}

function survey({ steps = [], step_count = 0, traces = {} }: Provisional): Part[] {
  const along = { times: traces.time_s, marks: steps.map((step) => step.time_s) };
  const last = steps.at(-1);
  const { unit, factor, decimals } = units.height;
  const rows = steps.slice(-STEPS_LISTED).reverse().map((step) => {
    const cells = [clock(step.time_s), WAYS[step.direction], converted(step.step_mm, units.height).join(" "), step.place];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  });
  const headings = ["Time", "Step", "Height", "Place"].map((heading) => element("th", { scope: "col" }, heading));
  return [
    figures(figure("Steps", String(step_count)), figure("Last step", last ? WAYS[last.direction] : NONE), figure("Its height", ...converted(last?.step_mm, units.height))),
    traceFigure({ ...along, label: "Pitch", unit: "°", decimals: 1, leastSpan: 6, values: traces.pitch_deg ?? [] }),
    traceFigure({ ...along, label: "Distance sensor", unit, decimals, leastSpan: 60 * factor, values: (traces.tof_mm ?? []).map((mm) => mm && mm * factor) }),
    rows.length ? element("table", { class: "data small", "aria-label": "Latest steps" }, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...rows)) : "",
  ];
}

const WAYS = { up: "↑ Up", down: "↓ Down" };

function drive({ level, unit = "", segments = [] }: Provisional): Part[] {
  const last = segments.at(-1);
  const isClassified = segments.some((segment) => segment.surface);
  const guide = () => badge("indicative");
  const name = last?.surface === "unknown" ? "Unknown" : (last?.surface ?? NONE);
  const surface = figures(
    figure("Surface", element("span", {}, last?.colour ? swatch(last.colour) : "", name), guide()),
    figure("Typical friction", last?.friction || NONE, guide()),
  );
  const levels = { times: segments.map((segment) => segment.end_s), values: segments.map((segment) => segment.level) };
  return [
    figures(
      figure("Level", level?.toFixed(1) ?? NONE, unit),
      figure("CPX-style", last?.corrected?.toFixed(1) ?? NONE, last?.corrected ? unit : ""),
      figure("Speed", ...converted(last?.speed_kmh, units.speed)),
    ),
    isClassified ? surface : "",
    traceFigure({ ...levels, label: "Level by segment", unit, decimals: 1, leastSpan: 10 }),
    unit.startsWith("dBFS") ? element("p", { class: "small muted" }, UNCALIBRATED) : "",
    element("p", { class: "small muted" }, last?.note || (isClassified ? "The latest segment has no faults." : "The surface shows here once a model is in use, under Models.")),
  ];
}

function converted(value: number | null | undefined, { unit, factor, decimals }: Unit): [string, string] {
  return value == null ? [NONE, ""] : [(value * factor).toFixed(decimals), unit];
}

function figures(...each: HTMLElement[]): HTMLElement {
  return element("dl", { class: "figures" }, ...each);
}

function figure(label: string, value: Part, after: Part = ""): HTMLElement {
  return element("div", {}, element("dt", {}, label), element("dd", {}, value, " ", element("small", {}, after)));
}
