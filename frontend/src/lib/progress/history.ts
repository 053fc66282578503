/** A project's as-built history and plans, and what they say of any one day. Dates are ISO text. */

import { getJson } from "../api";
import { loadNetwork, type Network, type Road } from "../map/road";

/** Level, from, to, date laid, date gone, and whether the paving record has it. */
export type Life = [number, number, number, string, string | null, boolean];
/** Lane, layer, from, to, start and finish. */
export type PlanItem = [number, number, number, number, string, string];

export interface Layer {
  id: number;
  name: string;
  colour: string;
}

export interface LaneHistory {
  id: number;
  /** From, to, then each layer's thickness. */
  design: number[][];
  built: Life[];
  surveyed: string[];
  recorded: string[];
  taken_up: [number, number, number, string][];
}

export interface SiteHistory {
  id: number;
  layers: Layer[];
  lanes: LaneHistory[];
  road: Road;
}

export interface Plan {
  number: number;
  effective_on: string | null;
  items: PlanItem[];
}

export interface History {
  today: string;
  sites: SiteHistory[];
  plans: Plan[];
  calendar: { weekdays: number[]; holidays: string[] };
  network: Network;
}

export interface Extent {
  level: number;
  fromM: number;
  toM: number;
}

const DAY_MS = 86_400_000;
export const TOPICS = ["live:progress", "live:sites", "live:resync"];

export const dayOf = (date: string) => Date.parse(date) / DAY_MS;
export const dateOf = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);

export async function loadHistory(site?: string): Promise<History> {
  const project = document.body.dataset.projectId!;
  const address = `/api/v1/projects/${project}/progress/history/${site ? `?site=${site}` : ""}`;
  const [history, network] = await Promise.all([getJson<History>(address), loadNetwork(project)]);
  const sites = history.sites.flatMap((each) => network.roads.filter((road) => road.id === each.id).map((road) => ({ ...each, road })));
  return { ...history, sites, network };
}

/** The date and the plan that the page's address asks for. */
export function chosen(history: History): { date: string; plan?: Plan } {
  const query = new URLSearchParams(location.search);
  const asked = query.get("on") ?? "";
  const date = /^(19[5-9]|20\d)\d-\d\d-\d\d$/.test(asked) && dayOf(asked) ? asked : history.today;
  const named = history.plans.find((plan) => String(plan.number) === query.get("plan"));
  return { date, plan: named ?? history.plans.findLast((plan) => (plan.effective_on ?? "") <= date) };
}

/** The first and last dates on which anything happens. */
export function datesOf({ sites, plans, today }: History): [string, string] {
  const built = sites.flatMap((site) => site.lanes.flatMap((lane) => lane.built.map((life) => life[3])));
  const dates = [today, ...built, ...plans.flatMap((plan) => plan.items.flatMap((item) => [item[4], item[5]]))].sort();
  return [dates[0], dates.at(-1)!];
}

/** Each layer's unbroken stretches, the lowest layer first, so that painting in order shows the top. */
export function builtOn(lane: LaneHistory, date: string): Extent[] {
  const alive = lane.built.filter(([, , , since, until]) => since <= date && (until === null || date < until));
  return joined(alive.map(([level, fromM, toM]) => ({ level, fromM, toM })));
}

export function plannedOn(history: History, site: SiteHistory, lane: LaneHistory, date: string, plan?: Plan): Extent[] {
  const started = plan?.items.filter((item) => item[0] === lane.id && item[4] <= date) ?? [];
  return joined(
    started.map(([, layer, fromM, toM, start, finish]) => {
      const share = date >= finish ? 1 : workingDays(history, start, date) / (workingDays(history, start, finish) || 1);
      const frontM = fromM + share * (toM - fromM);
      return { level: site.layers.findIndex((each) => each.id === layer), fromM: Math.min(fromM, frontM), toM: Math.max(fromM, frontM) };
    }),
  );
}

function workingDays({ calendar }: History, first: string, last: string): number {
  // Day 0 was a Thursday, and Monday is weekday 0.
  const isWeekday = (day: number) => calendar.weekdays.includes((((day + 3) % 7) + 7) % 7);
  let count = 0;
  for (let day = dayOf(first), end = dayOf(last); day <= end; day++) count += Number(isWeekday(day));
  return count - calendar.holidays.filter((date) => first <= date && date <= last && isWeekday(dayOf(date))).length;
}

function joined(extents: Extent[]): Extent[] {
  const whole: Extent[] = [];
  for (const extent of extents.sort((one, other) => one.level - other.level || one.fromM - other.fromM)) {
    const last = whole.at(-1);
    if (last?.level === extent.level && extent.fromM <= last.toM + 0.001) last.toM = Math.max(last.toM, extent.toM);
    else if (extent.toM > extent.fromM) whole.push(extent);
  }
  return whole;
}

export function described(site: SiteHistory, { level, fromM, toM }: Extent): string {
  return `${site.layers[level].name}, ${site.road.stations.label(fromM)} to ${site.road.stations.label(toM)}`;
}

/** From left to right, looking up-chainage. */
export function lanesAcross(site: SiteHistory) {
  const paired = site.road.lanes.flatMap((shape) => site.lanes.filter((lane) => lane.id === shape.id).map((lane) => ({ shape, lane })));
  return paired.sort((one, other) => one.shape.left_m[0] + one.shape.right_m[0] - other.shape.left_m[0] - other.shape.right_m[0]);
}
