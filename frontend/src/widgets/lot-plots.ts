/** A lot's values along its length, against its limits. */

import type { Layout } from "plotly.js";

import { token } from "../lib/dom";
import { axis, draw, plain } from "../lib/plot";

interface Plotted {
  title: string;
  ticks: [number, string][];
  lines: { value: number; label: string; is_mean: boolean }[];
  untested: [number, number][];
  values: [distanceM: number, value: number, state: string, text: string][];
}

const MARKS: Record<string, [symbol: string, colour: string]> = {
  within: ["circle", "accent"], close: ["diamond", "warn"], doubtful: ["diamond", "warn"], outside: ["x", "bad"],
};

export default function lotPlots(root: HTMLElement): void {
  const show = () => root.querySelectorAll<HTMLElement>("[data-plot]").forEach((target) => void plot(target, JSON.parse(target.dataset.plot!)));
  root.addEventListener("refreshed", show);
  show();
}

async function plot(target: HTMLElement, { title, ticks, lines, untested, values }: Plotted): Promise<void> {
  const levels = [...values.map((each) => each[1]), ...lines.map((line) => line.value)];
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  const room = (high - low || Math.abs(high) || 1) * 0.15;
  const marker = { size: values.length > 100 ? 5 : 10, symbol: values.map((each) => MARKS[each[2]][0]), color: values.map((each) => token(MARKS[each[2]][1])) };
  const shapes: Layout["shapes"] = [
    ...untested.map(([x0, x1]) => ({ type: "rect", yref: "paper", x0, x1, y0: 0, y1: 1, fillcolor: token("ground"), line: { width: 0 }, layer: "below" }) as const),
    ...lines.map(({ value, is_mean }) => ({ type: "line", xref: "paper", x0: 0, x1: 1, y0: value, y1: value, line: { color: token("bad"), width: 1.2, dash: is_mean ? "dot" : "dash" } }) as const),
  ];
  await draw(target, [{ type: "scatter", mode: "markers", x: values.map((each) => each[0]), y: values.map((each) => each[1]), text: values.map((each) => plain(each[3])), hoverinfo: "text", marker, cliponaxis: false }], {
    xaxis: { ...axis("Chainage"), range: [ticks[0][0], ticks.at(-1)![0]], tickvals: ticks.map((tick) => tick[0]), ticktext: ticks.map((tick) => tick[1]) },
    yaxis: { ...axis(title), range: [low - room, high + room] },
    margin: { l: 8, r: 24, t: 8, b: 8 },
    shapes,
    annotations: lines.map(({ value, label, is_mean }) => ({ xref: "paper", x: Number(is_mean), y: value, yanchor: "bottom", text: plain(label), showarrow: false, font: { size: 11, color: token("bad") } })),
  });
}
