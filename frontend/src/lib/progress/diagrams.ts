/** The long section and the time-chainage diagram of one site. */

import type { Data, Layout } from "plotly.js";

import { token } from "../dom";
import { axis, draw, plain } from "../plot";
import { builtOn, dateOf, dayOf, described, type History, type LaneHistory, type Plan, type SiteHistory } from "./history";

type Point = [number, number | string, string?];
const TICK_SPACING_PX = 90;
const LEFT_PX = 60;

/** One trace of many separate lines or outlines. */
function trace(shapes: Point[][], look: object): Data {
  const points = shapes.flatMap((shape) => [...shape, [null, null, ""]]);
  const [x, y, text] = [0, 1, 2].map((index) => points.map((point) => point[index] ?? null));
  return { type: "scatter", mode: "lines", x, y, text, hoverinfo: "text", ...look } as Data;
}

function frame(target: HTMLElement, site: SiteHistory): Partial<Layout> {
  const { stations, lengthM } = site.road;
  const ticks = stations.ticks(0, lengthM, stations.step((lengthM * TICK_SPACING_PX) / Math.max(target.clientWidth, 200)));
  return {
    xaxis: { ...axis("Chainage"), range: [0, lengthM], tickvals: ticks.map((tick) => tick.distanceM), ticktext: ticks.map((tick) => tick.label) },
    margin: { l: LEFT_PX, r: 24, t: 8, b: 8 },
    uirevision: site.id,
    hovermode: "closest",
  };
}

/** Layers hang from the finished surface, so those that stop at a bridge leave a hole. */
export function drawLongSection(target: HTMLElement, site: SiteHistory, lane: LaneHistory, date: string, unit: string, factor: number) {
  const boxes = (level: number, fromM: number, toM: number): Point[][] =>
    lane.design.flatMap(([firstM, lastM, ...thicknesses]) => {
      const [left, right] = [Math.max(firstM, fromM), Math.min(lastM, toM)];
      const top = factor * thicknesses.slice(level + 1).reduce((sum, mm) => sum + mm, 0);
      const bottom = top + factor * thicknesses[level];
      return right > left && bottom > top ? [[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]] as Point[]] : [];
    });
  const built = builtOn(lane, date);
  const data = site.layers.flatMap(({ name, colour }, level) => {
    const filled = { fill: "toself", fillcolor: colour, line: { color: "#fff", width: 1 }, hoveron: "fills", name: plain(name), hoverinfo: "name" };
    const laid = built.filter((extent) => extent.level === level).flatMap((extent) => boxes(level, extent.fromM, extent.toM));
    return [trace(boxes(level, -Infinity, Infinity), { ...filled, opacity: 0.16 }), trace(laid, filled)];
  });
  return draw(target, data, { ...frame(target, site), yaxis: { ...axis(`Depth (${unit})`), autorange: "reversed", showgrid: false } });
}

export function drawTimeChainage(target: HTMLElement, history: History, site: SiteHistory, lane: LaneHistory, date: string, plan?: Plan) {
  const words = (level: number, fromM: number, toM: number, what: string) => plain(`${described(site, { level, fromM, toM })}, ${what}`);
  // A day runs down the diagram from its date to the next, and its work is drawn at its middle.
  const bar = (fromM: number, toM: number, day: string, text: string): Point[] => [fromM, (fromM + toM) / 2, toM].map((atM) => [atM, `${day} 12:00`, text]);
  const planned = (each: Plan | undefined, level: number) =>
    (each?.items ?? [])
      .filter((item) => item[0] === lane.id && item[1] === site.layers[level].id)
      .map(([, , fromM, toM, start, finish]): Point[] => {
        const text = words(level, fromM, toM, `planned ${start} to ${finish}`);
        return [[fromM, start, text], [toM, dateOf(dayOf(finish) + 1), text]];
      });
  const data = site.layers.flatMap(({ colour }, level) => {
    const built = lane.built
      .filter((life) => life[0] === level && life[3] <= date)
      .map(([, fromM, toM, since, , isRecorded]) => bar(fromM, toM, since, words(level, fromM, toM, `${isRecorded ? "laid" : "first surveyed"} ${since}`)));
    return [
      trace(plan?.number ? planned(history.plans[0], level) : [], { line: { color: colour, width: 1, dash: "dot" }, opacity: 0.6 }),
      trace(planned(plan, level), { line: { color: colour, width: 2, dash: "dash" } }),
      trace(built, { line: { color: colour, width: 5 } }),
    ];
  });
  const takenUp = lane.taken_up.filter((each) => each[3] <= date).map(([level, fromM, toM, day]) => [bar(fromM, toM, day, words(level, fromM, toM, `taken up ${day}`))[1]]);
  data.push(trace(takenUp, { mode: "markers", marker: { symbol: "x-thin", size: 11, line: { color: token("bad"), width: 2 } } }));
  const end = dateOf(dayOf(date) + 1);
  data.push(trace([[[0, end, date], [site.road.lengthM, end, date]]], { line: { color: token("bad"), width: 1 } }));
  const tickformatstops = [{ dtickrange: [null, "M1"], value: "%-d %b" }, { dtickrange: ["M1", null], value: "%b %Y" }] as Layout["yaxis"]["tickformatstops"];
  return draw(target, data, { ...frame(target, site), yaxis: { ...axis(""), type: "date", autorange: "reversed", tickformatstops } });
}
