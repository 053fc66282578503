/** Plotly, loaded on first use and dressed in the design tokens. */

import type { Config, Data, Layout, PlotlyHTMLElement } from "plotly.js";

import { token } from "./dom";

type Plotly = typeof import("plotly.js");

/** Okabe and Ito's colours, which stay apart for colour-blind readers. */
export const SERIES_COLOURS = [
  "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#3b3b3b",
];

/** Groups differ in shape as well as colour. */
export const SERIES_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "triangle-down"];

const CONFIG: Partial<Config> = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
};

export async function loadPlotly(kind: "2d" | "3d" = "2d"): Promise<Plotly> {
  const bundle =
    kind === "3d" ? import("plotly.js-gl3d-dist-min") : import("plotly.js-basic-dist-min");
  return (await bundle).default;
}

/** Plotly reads some HTML in its labels. Pass users' words through this. */
export function plain(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("%{", "%&#123;");
}

export function axis(title: string): Partial<Layout["xaxis"]> {
  return {
    title: { text: plain(title), standoff: 8 },
    gridcolor: token("line-soft"),
    linecolor: token("line"),
    zeroline: false,
    automargin: true,
  };
}

export async function draw(
  target: HTMLElement,
  data: Data[],
  layout: Partial<Layout>,
  kind: "2d" | "3d" = "2d",
): Promise<PlotlyHTMLElement> {
  const plotly = await loadPlotly(kind);
  const look: Partial<Layout> = {
    font: { family: token("font"), size: 12, color: token("ink-soft") },
    margin: { l: 8, r: 8, t: 8, b: 8 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    colorway: SERIES_COLOURS,
    showlegend: false,
    modebar: { bgcolor: "rgba(255,255,255,0.8)", color: token("line-strong"), activecolor: token("accent") },
    // A finger on a plot scrolls the page, until the zoom button is pressed.
    ...(kind === "2d" && matchMedia("(pointer: coarse)").matches ? { dragmode: false } : {}),
  };
  const config = kind === "3d" ? { ...CONFIG, modeBarButtons: [["toImage" as const]] } : CONFIG;
  return plotly.react(target, data, { ...look, ...layout }, config);
}
