/** Coverage against time, or against a reference. It is drawn again when its data is refreshed. */

import type { Data } from "plotly.js";
import { token } from "../lib/dom";
import { axis, draw, plain, SERIES_COLOURS, SERIES_SYMBOLS } from "../lib/plot";

interface Series {
  name: string;
  points: {
    conditioning_h: number | null;
    coverage_pct: { value: number; low: number | null; high: number | null };
    bottles_pct: number[];
    basis: string;
  }[];
}

const COVERAGE_RANGE = [0, 103];

export default async function coatingPlot(card: HTMLElement): Promise<void> {
  const plot = card.querySelector<HTMLElement>("[data-plot]")!;
  let drawn = "[]";
  const show = async () => {
    const said = card.querySelector<HTMLElement>("[data-plotted]")!.dataset.plotted!;
    if (said === drawn) return;
    [drawn, plot.hidden] = [said, false];
    await (card.dataset.kind === "time" ? drawTimes(plot, JSON.parse(said)) : drawAgreement(plot, JSON.parse(said), card.dataset.reference!));
  };
  new MutationObserver(show).observe(card, { childList: true });
  await show();
}

async function drawTimes(plot: HTMLElement, results: Series[]): Promise<void> {
  const hours = results.flatMap((series) => series.points.flatMap((point) => point.conditioning_h ?? []));
  const [unit, perHour] = Math.max(...hours) < 1 ? ["min", 60] : ["h", 1];
  const latest = perHour * Math.max(0, ...hours) || 1;
  plot.hidden = !hours.length;
  await draw(plot, results.flatMap((series, number) => traces(series, number, perHour)), {
    xaxis: { ...axis(`Conditioning time (${unit})`), range: [-0.03 * latest, 1.06 * latest] },
    yaxis: { ...axis("Coverage (%)"), range: COVERAGE_RANGE },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
  });
}

function traces(series: Series, number: number, perHour: number): Data[] {
  const points = series.points.filter((point) => point.conditioning_h !== null);
  const [x, means] = [points.map((point) => point.conditioning_h! * perHour), points.map((point) => point.coverage_pct)];
  const look = { color: SERIES_COLOURS[number], symbol: SERIES_SYMBOLS[number] };
  const reach = (end: "low" | "high") => means.map((mean) => Math.abs((mean[end] ?? mean.value) - mean.value));
  const isGuide = points.some((point) => point.basis === "indicative");
  return [
    {
      x: points.flatMap((point, at) => point.bottles_pct.map(() => x[at])),
      y: points.flatMap((point) => point.bottles_pct),
      mode: "markers",
      marker: { ...look, size: 6, opacity: 0.5 },
      showlegend: false,
      hovertemplate: "One bottle: %{y:.1f} %<extra></extra>",
    },
    {
      name: plain(series.name) + (isGuide ? " (indicative)" : ""),
      x,
      y: means.map((mean) => mean.value),
      text: points.map((point) => point.basis),
      mode: "lines+markers",
      line: { color: look.color, dash: isGuide ? "dash" : "solid" },
      marker: { ...look, size: 11 },
      error_y: { type: "data", array: reach("high"), arrayminus: reach("low"), thickness: 1.2, color: look.color },
      hovertemplate: "%{y:.1f} %, %{text}<extra></extra>",
    },
  ] as Data[];
}

async function drawAgreement(plot: HTMLElement, pairs: [number, number, string][], reference: string): Promise<void> {
  const equal: Data = { x: [0, 100], y: [0, 100], mode: "lines", line: { color: token("line-strong"), width: 1 }, hoverinfo: "skip" };
  const trays: Data = {
    x: pairs.map((pair) => pair[0]),
    y: pairs.map((pair) => pair[1]),
    text: pairs.map((pair) => plain(pair[2])),
    mode: "markers",
    marker: { color: SERIES_COLOURS[0], size: 9 },
    hovertemplate: "%{text}: %{y:.1f} against %{x:.1f} %<extra></extra>",
  };
  await draw(plot, [equal, trays], {
    xaxis: { ...axis(reference), range: COVERAGE_RANGE },
    yaxis: { ...axis("Automatic coverage (%)"), range: COVERAGE_RANGE },
  });
}
