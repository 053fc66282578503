/** The regression's scatter with its bands, and its residuals. */

import type { Data, Layout, PlotMouseEvent } from "plotly.js";

import { element, token } from "../lib/dom";
import { SERIES_COLOURS, SERIES_SYMBOLS, axis, draw, loadPlotly, plain } from "../lib/plot";

type Interval = "confidence" | "prediction";
type Band = Record<"x" | "value" | `${Interval}_${"low" | "high"}`, number[]> & {
  isSignificant: boolean;
};
type Tests = [pendulum: number, pendulumName: string, texture: number, textureName: string];

interface Series {
  name: string;
  colour: number;
  x: number[];
  bpn20: number[];
  fitted: number[];
  residual: number[];
  tests: Tests[];
  band: Band | null;
}

interface Chart {
  xTitle: string;
  xDecimals: number;
  series: Series[];
  band: Band | null;
  paper: { x: number[]; y: number[] } | null;
}

const CROWD = 300;

export default async function frictionPlots(root: HTMLElement): Promise<() => void> {
  const chart: Chart = JSON.parse(root.dataset.chart!);
  const fit = root.querySelector<HTMLElement>(".friction-fit")!;
  const residuals = root.querySelector<HTMLElement>(".friction-residuals");
  const plots = [await draw(fit, fitTraces(chart), fitLayout(chart))];
  if (residuals) plots.push(await draw(residuals, residualTraces(chart), residualLayout()));
  for (const plot of plots) plot.on("plotly_click", (event) => showTests(root, event));
  const plotly = await loadPlotly();
  return () => plots.forEach((plot) => plotly.purge(plot));
}

function fitTraces(chart: Chart): Data[] {
  const ink = token("ink");
  const hover = `%{x:.${chart.xDecimals}f}, BPN20 %{y:.1f}`;
  const traces: Data[] = [];
  if (chart.band) {
    traces.push(
      area(chart.band, "prediction", `${ink}10`, "95 % prediction, one test"),
      area(chart.band, "confidence", `${ink}24`, "95 % confidence, the line"),
      line(chart.band, ink, chart.band.isSignificant ? "Fit" : "Fit (no relation)"),
    );
  }
  if (chart.paper) {
    const look = { color: token("warn"), width: 1.5, dash: "dot" as const };
    const name = "Paper's line, reference only";
    traces.push({ ...chart.paper, name, mode: "lines", line: look, hoverinfo: "skip" });
  }
  for (const series of chart.series) {
    if (series.band) traces.push(...groupLine(series, series.band));
  }
  return [...traces, ...chart.series.map((each) => points(each, each.x, each.bpn20, hover))];
}

function residualTraces(chart: Chart): Data[] {
  return chart.series.map((each) => points(each, each.fitted, each.residual, "%{y:+.1f} BPN"));
}

function groupLine(series: Series, band: Band): Data[] {
  const colour = colourOf(series);
  const traces = [area(band, "confidence", `${colour}1a`, ""), line(band, colour, "")];
  return traces.map((trace) => ({ ...trace, showlegend: false, legendgroup: `${series.colour}` }));
}

function colourOf(series: Series): string {
  return SERIES_COLOURS[series.colour % SERIES_COLOURS.length];
}

function area(band: Band, interval: Interval, fillcolor: string, name: string): Data {
  return {
    name,
    x: [...band.x, ...[...band.x].reverse()],
    y: [...band[`${interval}_high`], ...[...band[`${interval}_low`]].reverse()],
    mode: "lines",
    line: { width: 0 },
    fill: "toself",
    fillcolor,
    hoverinfo: "skip",
  };
}

function line(band: Band, color: string, name: string): Data {
  const look = { color, width: 2, dash: band.isSignificant ? "solid" : "dash" } as const;
  return { name, x: band.x, y: band.value, mode: "lines", line: look, hoverinfo: "skip" };
}

function points(series: Series, x: number[], y: number[], hover: string): Data {
  const isCrowded = x.length > CROWD;
  return {
    name: plain(series.name),
    legendgroup: `${series.colour}`,
    x,
    y,
    mode: "markers",
    marker: {
      color: colourOf(series),
      symbol: SERIES_SYMBOLS[series.colour % SERIES_SYMBOLS.length],
      size: isCrowded ? 4 : 9,
      line: { color: token("paper"), width: isCrowded ? 0 : 1 },
    },
    customdata: series.tests,
    text: series.tests.map(([, name]) => plain(name)),
    hovertemplate: `%{text}<br>${hover}<extra></extra>`,
  };
}

function fitLayout(chart: Chart): Partial<Layout> {
  return {
    xaxis: axis(chart.xTitle),
    yaxis: axis("Measured BPN20"),
    hovermode: "closest",
    dragmode: false,
    showlegend: true,
    legend: { orientation: "h", traceorder: "normal", yref: "container", y: 0, yanchor: "bottom" },
  } as Partial<Layout>;
}

function residualLayout(): Partial<Layout> {
  return {
    xaxis: axis("Fitted BPN20"),
    yaxis: { ...axis("Measured − fitted"), zeroline: true, zerolinecolor: token("line-strong") },
    hovermode: "closest",
    dragmode: false,
  };
}

function showTests(root: HTMLElement, event: PlotMouseEvent): void {
  const [pendulum, pendulumName, texture, textureName] = event.points[0]
    .customdata as unknown as Tests;
  const link = (id: number, text: string) =>
    element("a", { class: "button small", href: `${root.dataset.tests}${id}/` }, text);
  root
    .querySelector(".friction-picked")!
    .replaceChildren(
      link(pendulum, `Pendulum: ${pendulumName}`),
      link(texture, `Texture: ${textureName}`),
    );
}
