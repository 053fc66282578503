/** A log's traces with its steps. Dragging across them labels a step, for training. */

import type { Data, Layout, Shape } from "plotly.js";

import { getJson } from "../lib/api";
import { type Parts, partsOf, token } from "../lib/dom";
import { axis, draw, loadPlotly, SERIES_COLOURS } from "../lib/plot";
import { heightText, type Step } from "../lib/surveys/draft";
import { Labels, type Span } from "../lib/surveys/labels";

type Traces = Record<string, (number | null)[]> & { time_s: number[] };

const COLOURS = { up: SERIES_COLOURS[2], down: SERIES_COLOURS[1] };
const MOST_MARKED = 400;
const MOST_NAMED = 24;
const NEW_LABEL_S = 2;

export default async function surveyTraces(root: HTMLElement): Promise<void> {
  const part = partsOf(root);
  const [traces, found] = await Promise.all([getJson<Traces>(root.dataset.traces!), getJson<{ steps: Step[] }>(root.dataset.steps!)]);
  const steps = found.steps.slice(0, MOST_MARKED);
  const marks = steps.map((step) => band(step, step.doubt ? token("line-strong") : COLOURS[step.direction], 0));
  const [data, layout] = panels(traces, root.dataset);
  const annotations = steps.length > MOST_NAMED ? [] : steps.map((step) => note(step, root.dataset));
  const plot = await draw(part("plot"), data, { ...layout, annotations, shapes: marks });
  if (!root.dataset.labels) return;

  const { relayout } = await loadPlotly();
  const panel = part<HTMLDetailsElement>("labels");
  const redraw = () => {
    const labelled = panel.open ? labels.spans.map((span) => band(span, COLOURS[span.direction], 2)) : marks;
    void relayout(plot, { shapes: labelled, selections: [], dragmode: panel.open ? "select" : "zoom" } as Partial<Layout>);
  };
  const labels = new Labels(part, root.dataset.labels, redraw);
  panel.addEventListener("toggle", redraw);
  // After zooming in on a long log, dragging labels again.
  plot.on("plotly_relayout", (change) => panel.open && "xaxis.range[0]" in change && redraw());
  plot.on("plotly_selected", (event) => {
    const [start_s, end_s] = event?.range?.x ?? [];
    if (end_s - start_s > 0.1) labels.add(spanOf(traces, Math.max(start_s, 0), Math.min(end_s, traces.time_s.at(-1)!)));
  });
  wireButtons(part, labels, found.steps);
  await labels.load();
}

function wireButtons(part: Parts, labels: Labels, steps: Step[]): void {
  part("label-found").addEventListener("click", () => labels.replace(steps.filter((step) => !step.doubt)));
  part("label-save").addEventListener("click", () => labels.save());
  part("label-clear").addEventListener("click", () => labels.clear());
  part("label-add").addEventListener("click", () => {
    const start_s = labels.spans.at(-1)?.end_s ?? 0;
    labels.add({ start_s, end_s: start_s + NEW_LABEL_S, direction: "up" });
    part("label-rows").querySelector<HTMLElement>("tr:last-child input")!.focus();
  });
}

/** A step up lifts the nose. */
function spanOf({ time_s, pitch_deg }: Traces, start_s: number, end_s: number): Span {
  const pitch = time_s.reduce((sum, at, index) => sum + (at >= start_s && at <= end_s ? (pitch_deg[index] ?? 0) : 0), 0);
  return { start_s, end_s, direction: pitch >= 0 ? "up" : "down" };
}

function panels(traces: Traces, { heightFactor, heightUnit }: DOMStringMap): [Data[], Partial<Layout>] {
  const isUs = heightUnit === "in";
  const all: [string, string, number][] = [
    ["pitch_deg", "Tilt (°)", 1],
    ["tof_mm", `Distance (${heightUnit})`, Number(heightFactor)],
    ["speed_m_s", `Speed (${isUs ? "ft" : "m"}/s)`, isUs ? 1 / 0.3048 : 1],
    ["up_m_s2", "Upward (m/s²)", 1],
  ];
  const shown = all.filter(([key]) => key in traces);
  const line = (key: string, name: string, factor: number, row: number, color: string): Data => ({
    ...{ x: traces.time_s, y: traces[key].map((value) => value && value * factor), yaxis: `y${row + 1}`, name },
    ...{ mode: "lines", line: { width: 1.2, color }, showlegend: row === 0, hovertemplate: "%{y:.2f}" },
  });
  const data = shown.map(([key, title, factor], row) => line(key, row ? title : "Pitch, nose up", factor, row, SERIES_COLOURS[0]));
  // The first panel is twice as tall as the others.
  const share = (rows: number) => 1 - rows / (shown.length + 1);
  const axes = shown.map(([, title], row) => [`yaxis${row ? row + 1 : ""}`, { ...axis(title), title: { text: title.replace(" (", "<br>("), standoff: 8, font: { size: 12 } }, nticks: row ? 4 : 6, fixedrange: true, domain: [share(row + 2) + 0.03, share(row && row + 1)] }]);
  const layout: Partial<Layout> = {
    ...Object.fromEntries(axes),
    xaxis: { ...axis("Time (s)"), anchor: `y${shown.length}` },
    ...{ selectdirection: "h", hovermode: "x", showlegend: true, margin: { l: 8, r: 8, t: 44, b: 8 } },
    legend: { orientation: "h", x: 0, y: 1.06, yanchor: "bottom" },
  };
  return [[line("roll_deg", "Roll", 1, 0, token("line")), ...data], layout];
}

function band({ start_s, end_s }: Span, colour: string, width: number): Partial<Shape> {
  return { type: "rect", yref: "paper", x0: start_s, x1: end_s, y0: 0, y1: 1, layer: "below", fillcolor: `${colour}33`, line: { width, color: colour } };
}

function note(step: Step, units: DOMStringMap) {
  const text = `${step.direction} ${heightText(step, units)}${step.doubt ? "?" : ""}`;
  return { x: step.time_s, y: 1, yref: "paper" as const, yanchor: "bottom" as const, showarrow: false, text };
}
