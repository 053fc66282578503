/** Draws the page's `data-curve`, and again whenever a live refresh has changed it. */

import type { Data } from "plotly.js";

import { axis, draw } from "../lib/plot";

interface Epoch {
  number: number;
  of: number;
  training_loss: number;
  validation_loss: number | null;
}

export default async function lossCurve(card: HTMLElement): Promise<void> {
  let drawn = "[]";
  const show = async () => {
    const said = document.querySelector<HTMLElement>("[data-curve]")!.dataset.curve!;
    if (said === drawn) return;
    drawn = said;
    card.hidden = false;
    await drawCurve(card.querySelector("[data-plot]")!, JSON.parse(said));
  };
  document.body.addEventListener("models:shown", show);
  await show();
}

async function drawCurve(plot: HTMLElement, curve: Epoch[]): Promise<void> {
  const [first, last] = [curve[0], curve[curve.length - 1]];
  const line = (name: string, key: keyof Epoch, dash: "solid" | "dash"): Data => ({
    name,
    x: curve.map((epoch) => epoch.number),
    y: curve.map((epoch) => epoch[key]),
    mode: curve.length > 40 ? "lines" : "lines+markers",
    line: { dash },
    hovertemplate: "%{y:.4g}",
  });
  const [from, to] = [first, last].map((epoch) => epoch.training_loss.toPrecision(3));
  plot.ariaLabel = `The training loss went from ${from} to ${to} in ${last.number} epochs.`;
  await draw(plot, [line("Training", "training_loss", "solid"), line("Validation", "validation_loss", "dash")], {
    xaxis: { ...axis("Epoch"), range: [0.5, last.of + 0.5], ...(last.of <= 12 ? { dtick: 1 } : {}) },
    yaxis: axis("Loss"),
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.12 },
    hovermode: "x unified",
  });
}
