/** Repeat drives' levels along the chainage. */

import { axis, draw, plain } from "../lib/plot";

interface Compared {
  stations_m: number[];
  legs: { name: string; levels_db: (number | null)[] }[];
}

export default async function driveComparison(root: HTMLElement): Promise<void> {
  const { stations_m, legs }: Compared = JSON.parse(document.getElementById("compared")!.textContent!);
  const { unit, factor } = JSON.parse(root.dataset.axis!);
  const x = stations_m.map((stationM) => stationM * factor);
  await draw(
    root,
    legs.map(({ name, levels_db }) => ({ type: "scatter", mode: "lines", line: { shape: "hvh" }, x, y: levels_db, name: plain(name) })),
    { xaxis: axis(`Chainage (${unit})`), yaxis: axis(`Noise, ${root.dataset.unit}`), hovermode: "x unified", showlegend: true, legend: { orientation: "h", y: 1.12 } },
  );
}
