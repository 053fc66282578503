/** Photos against sand patches: the scatter with its 1:1 line, and the differences. */

import type { Data, Layout } from "plotly.js";

import { token } from "../lib/dom";
import { drawing, type Look, plotIn, titled } from "../lib/evidence/along";
import { axis, draw, plain, SERIES_COLOURS, SERIES_SYMBOLS } from "../lib/plot";

interface Series {
  name: string;
  photo: number[];
  patch: number[];
  points: string[];
}

interface Chart {
  look: Look;
  label: string;
  series: Series[];
  overall: { bias: number; limits: number[] | null };
  line: { intercept: number; slope: number } | null;
}

type Place = (photoMm: number, patchMm: number) => [x: number, y: number];

export default function agreementPlots(root: HTMLElement): Promise<() => void> {
  const chart: Chart = JSON.parse(root.dataset.chart!);
  return drawing(root, "2d", async () => {
    await drawScatter(plotIn(root, "scatter"), chart);
    await drawDifferences(plotIn(root, "differences"), chart);
  });
}

function drawScatter(target: HTMLElement, chart: Chart) {
  const { look, line: fit } = chart;
  const photos = chart.series.flatMap((each) => each.photo);
  const both = span([...photos, ...chart.series.flatMap((each) => each.patch)]);
  const traces = [line(look, "1:1", both, both, "dot")];
  if (fit) {
    const corrected = span(photos).map((mm) => fit.intercept + fit.slope * mm);
    traces.push(line(look, "Correction", span(photos), corrected, "solid"));
  }
  return draw(target, [...traces, ...points(chart, (photo, patch) => [photo, patch])], {
    ...axes(look, `${chart.label} MTD`, "Sand patch MTD"),
    showlegend: true,
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom" },
  } as Partial<Layout>);
}

function drawDifferences(target: HTMLElement, chart: Chart) {
  const { look, overall } = chart;
  const ends = span(chart.series.flatMap((each) => each.photo.map((mm, n) => (mm + each.patch[n]) / 2)));
  const traces = [
    line(look, "Bias", ends, [overall.bias, overall.bias], "solid"),
    ...(overall.limits ?? []).map((mm) => line(look, "Limit", ends, [mm, mm], "dash")),
    ...points(chart, (photo, patch) => [(photo + patch) / 2, photo - patch]),
  ];
  return draw(target, traces, axes(look, "Mean of the two", `${chart.label} − patch`));
}

function axes(look: Look, x: string, y: string): Partial<Layout> {
  return { xaxis: axis(titled(x, look.unit)), yaxis: axis(titled(y, look.unit)), hovermode: "closest" };
}

function span(values: number[]): number[] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function line(look: Look, name: string, xMm: number[], yMm: number[], dash: "dot" | "dash" | "solid"): Data {
  const [x, y] = [xMm, yMm].map((values) => values.map((mm) => mm * look.factor));
  const color = token(dash === "solid" ? "ink" : "ink-soft");
  return { name, x, y, mode: "lines", line: { color, dash, width: 1.5 }, hoverinfo: "skip" };
}

function points({ series, look }: Chart, place: Place): Data[] {
  return series.map((each, number) => {
    const places = each.photo.map((mm, row) => place(mm * look.factor, each.patch[row] * look.factor));
    return {
      name: plain(each.name),
      x: places.map(([x]) => x),
      y: places.map(([, y]) => y),
      mode: "markers",
      marker: {
        color: SERIES_COLOURS[number % SERIES_COLOURS.length],
        symbol: SERIES_SYMBOLS[number % SERIES_SYMBOLS.length],
        size: 9,
        line: { color: token("paper"), width: 1 },
      },
      text: each.points.map(plain),
      hovertemplate: `%{text}<br>%{x:.${look.decimals}f}, %{y:.${look.decimals}f} ${look.unit}<extra></extra>`,
    };
  });
}
