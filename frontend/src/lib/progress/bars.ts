/** Each lane as a straight bar, which needs no centreline. */

import { element } from "../dom";
import { counted } from "../numbers";
import { builtOn, dayOf, described, type Extent, type History, type LaneHistory, lanesAcross, type Plan, plannedOn, type SiteHistory } from "./history";

const TICK_SPACING_PX = 80;

export function siteBars(history: History, site: SiteHistory, date: string, plan: Plan | undefined, widthPx: number): HTMLElement {
  const rows = lanesAcross(site).flatMap(({ shape, lane }) => {
    const [built, planned] = [builtOn(lane, date), plannedOn(history, site, lane, date, plan)];
    const span = [shape.distance_m[0], shape.distance_m.at(-1)!];
    const bars = [bar(site, span, built, "built", `${shape.name}, built`)];
    if (plan?.items.some((item) => item[0] === lane.id)) bars.push(bar(site, span, planned, "planned", `${shape.name}, planned`));
    return [element("span", { class: "lane-name" }, shape.name), element("div", {}, ...bars, reached(site, built, age(lane, date)))];
  });
  const title = history.sites.length > 1 ? [element("h3", {}, site.road.name)] : [];
  return element("div", { class: "lane-bars" }, ...title, ...rows, element("span"), ticks(site, widthPx));
}

function bar(site: SiteHistory, [fromM, toM]: number[], extents: Extent[], kind: string, label: string): HTMLElement {
  const pieces = extents.map((extent) => {
    const piece = placed(site, element("i", { title: `${label}: ${described(site, extent)}` }), extent.fromM, extent.toM);
    piece.style.background = site.layers[extent.level].colour;
    return piece;
  });
  const words = extents.slice(-20).map((extent) => described(site, extent)).join("; ") || "nothing";
  return element("div", { class: `lane-bar ${kind}`, role: "img", "aria-label": `${label}: ${words}` }, placed(site, element("i"), fromM, toM), ...pieces);
}

/** Where each layer has got to, in words, for those who cannot point at a bar. */
function reached(site: SiteHistory, built: Extent[], known: string): HTMLElement {
  const labels = site.layers.flatMap((layer, level) => {
    const own = built.filter((extent) => extent.level === level);
    if (!own.length) return [];
    const [from, to] = [own[0].fromM, own.at(-1)!.toM].map((atM) => site.road.stations.label(atM));
    return [element("span", {}, `${layer.name} `, element("b", {}, `${from} to ${to}`), own.length > 1 ? ` in ${own.length} parts` : "")];
  });
  return element("p", { class: "lane-reach" }, ...labels.reverse(), element("span", { class: "lane-age" }, known));
}

/** One lane's evidence may be much older than the site's latest. */
function age(lane: LaneHistory, date: string): string {
  const ages = Object.entries({ Survey: lane.surveyed, Record: lane.recorded }).flatMap(([kind, dates]) => {
    const last = dates.findLast((each) => each <= date);
    const days = last && dayOf(date) - dayOf(last);
    return last ? [`${kind} ${days ? `${counted(days, "day")} old` : "same day"}`] : [];
  });
  return ages.join(" · ") || "No survey or record yet";
}

function ticks(site: SiteHistory, widthPx: number): HTMLElement {
  const { stations, lengthM } = site.road;
  const marks = stations.ticks(0, lengthM, stations.step((lengthM * TICK_SPACING_PX) / Math.max(widthPx, 200)));
  const labels = marks.map((tick) => placed(site, element("span", {}, tick.label), tick.distanceM, tick.distanceM));
  return element("div", { class: "lane-ticks", "aria-hidden": "true" }, ...labels);
}

function placed(site: SiteHistory, piece: HTMLElement, fromM: number, toM: number): HTMLElement {
  const percent = (lengthM: number) => `${(100 * lengthM) / site.road.lengthM}%`;
  piece.style.left = percent(fromM);
  piece.style.width = percent(toM - fromM);
  return piece;
}
