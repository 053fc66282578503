/** A log's own axes, shown while the reader asks which is which. */

import type { Data } from "plotly.js";

import { partsOf } from "../lib/dom";
import { axis, draw, SERIES_COLOURS } from "../lib/plot";

export default async function surveyAxes(root: HTMLElement): Promise<void> {
  const series: Record<string, number[]> = JSON.parse(root.querySelector("script")!.textContent!);
  const lines = (sensor: string, yaxis: string) =>
    [..."xyz"].map(
      (name, index): Data => ({
        ...{ x: series.time_s, y: series[`${sensor}_${name}`], yaxis, name, legendgroup: name, showlegend: yaxis === "y" },
        ...{ mode: "lines", line: { width: 1.2, color: SERIES_COLOURS[index] } },
      }),
    );
  await draw(partsOf(root)("plot"), [...lines("turn", "y"), ...lines("accel", "y2")], {
    xaxis: { ...axis("Time (s)"), anchor: "y2" },
    yaxis: { ...axis("Turn (unit × s)"), domain: [0.42, 1] },
    yaxis2: { ...axis("Acceleration"), domain: [0, 0.36] },
    ...{ showlegend: true, hovermode: "x", legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" } },
  });
}
