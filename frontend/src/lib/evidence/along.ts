/** A test's values against chainage, as `tests/<id>/along/` gives them. */

import type { Data, Layout, PlotlyHTMLElement } from "plotly.js";

import { element } from "../dom";
import { Stations } from "../map/stations";
import { axis, draw, loadPlotly, plain } from "../plot";

const TICK_SPACING_PX = 75;

/** How stored values are shown: multiplied by `factor`, in `unit`. */
export interface Look {
  unit: string;
  factor: number;
  decimals: number;
}

export interface Axis {
  is_chainage: boolean;
  unit: string;
  factor: number;
  run_m: number[];
  station_m: number[];
}

export interface Series extends Look {
  quantity: string;
  label: string;
  wheel_path: string;
  count: number;
  from_m: number[];
  to_m: number[];
  values: number[];
}

export interface Along {
  axis: Axis;
  series: Series[];
}

/** Where a distance from the file lies on the plot: at its chainage, if the run is placed. */
export function plotted(along: Axis, givenM: number): number {
  const { run_m: run, station_m: stations, factor } = along;
  if (!run.length) return givenM * factor;
  const found = run.findIndex((knot) => knot > givenM);
  const next = found < 0 ? run.length - 1 : Math.max(found, 1);
  const share = (givenM - run[next - 1]) / (run[next] - run[next - 1]);
  return (stations[next - 1] + share * (stations[next] - stations[next - 1])) * factor;
}

/** The plot's x is already a station in the unit shown, so this only writes it as one. */
function stationsOf(along: Axis): Stations {
  return new Stations([[-1e9, 1e9, -1e9, 1]], along.unit, 1);
}

export function placeLabel(along: Axis, x: number): string {
  return along.is_chainage ? stationsOf(along).label(x, 1) : `${x.toFixed(1)} ${along.unit}`;
}

/** Draws against chainage, with ticks at round stations that follow the zoom. */
export async function drawAlong(target: HTMLElement, along: Axis, data: Data[], layout: Partial<Layout>) {
  const title = along.is_chainage ? "Chainage" : `Distance along the run (${along.unit})`;
  const xaxis = { ...axis(title), tickformat: ",~f", ...layout.xaxis };
  const plot = await draw(target, data, { ...layout, xaxis });
  if (!along.is_chainage) return;
  const plotly = await loadPlotly();
  const mark = () => plotly.relayout(plot, stationTicks(plot, along));
  plot.removeAllListeners("plotly_relayout");
  plot.on("plotly_relayout", (change) => void ("xaxis.tickvals" in change || mark()));
  await mark();
}

function stationTicks(plot: PlotlyHTMLElement, along: Axis): Partial<Layout> {
  const [from, to] = plot.layout.xaxis.range as number[];
  const stations = stationsOf(along);
  const ticks = stations.ticks(from, to, stations.step(((to - from) * TICK_SPACING_PX) / (plot.clientWidth || 1)));
  return {
    "xaxis.tickvals": ticks.map((tick) => tick.distanceM),
    "xaxis.ticktext": ticks.map((tick) => tick.label),
  } as Partial<Layout>;
}

export function titled(label: string, unit: string): string {
  return unit ? `${label} (${unit})` : label;
}

/** A level step over each length, with a break where a length has no value. */
export function steps(along: Axis, series: Series, colour: string): Data {
  const x: (number | null)[] = [];
  const y: (number | null)[] = [];
  const odometer: (number | null)[] = [];
  const isSpots = series.from_m.every((fromM, row) => fromM === series.to_m[row]);
  const isWhole = series.count === series.values.length;
  series.values.forEach((value, row) => {
    const [first, last] = [series.from_m[row], series.to_m[row]].sort((a, b) => a - b);
    const reached = Math.max(series.from_m[row - 1], series.to_m[row - 1]);
    if (isWhole && !isSpots && first - reached > 1e-3) {
      for (const list of [x, y, odometer]) list.push(null);
    }
    for (const end of [first, last]) {
      x.push(plotted(along, end));
      y.push(value * series.factor);
      odometer.push(end * along.factor);
    }
  });
  const reading = `${plain(series.label)} %{y:.${series.decimals}f} ${plain(series.unit)}`;
  const driven = along.run_m.length ? `<br>Odometer %{customdata:,.1f} ${along.unit}` : "";
  return {
    x,
    y,
    customdata: odometer,
    text: x.map((at) => (at === null ? "" : placeLabel(along, at))),
    name: series.wheel_path || plain(series.label),
    mode: isSpots ? "lines+markers" : "lines",
    line: { color: colour, width: series.values.length > 500 ? 1 : 2, simplify: false },
    hovertemplate: `${reading}<br>At %{text}${driven}<extra></extra>`,
  };
}

export function legend(isShown: boolean): Partial<Layout> {
  return { showlegend: isShown, legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" } };
}

export function plotIn(root: HTMLElement, name: string): HTMLElement {
  return root.querySelector<HTMLElement>(`[data-plot="${name}"]`)!;
}

/** Draws a widget's plots or says why it cannot, and returns what frees them. */
export async function drawing(
  root: HTMLElement,
  kind: "2d" | "3d",
  drawAll: () => Promise<unknown>,
): Promise<() => void> {
  const plots = [...root.querySelectorAll<HTMLElement>("[data-plot]")];
  const loading = loadPlotly(kind);
  try {
    await Promise.all([loading, drawAll()]);
  } catch (error) {
    const why = `The plot could not be drawn. ${(error as Error).message}`;
    plots[0].before(element("p", { class: "notice error", role: "alert" }, why));
    for (const plot of plots) plot.hidden = true;
  }
  // Browsers allow only a few WebGL contexts, so one that has left the page must be given back.
  return () => void loading.then((plotly) => plots.forEach((plot) => plotly.purge(plot)), () => {});
}
