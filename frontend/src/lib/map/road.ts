/** One site in the browser: from distance and offset to the map, and back. */

import { getJson } from "../api";
import { hasHeard } from "../live";
import { type StationRange, Stations } from "./stations";

export type LonLat = [number, number];
/** West, south, east, north. */
export type Box = [number, number, number, number];
/** From and to, in metres along a centreline. */
export type Span = [number, number];

export interface Lane {
  id: number;
  name: string;
  kind: "lane" | "shoulder";
  direction: "increasing" | "decreasing";
  distance_m: number[];
  left_m: number[];
  right_m: number[];
}

type Line = Record<"distance_m" | "lon" | "lat" | "right_lon" | "right_lat", number[]>;

export interface Site {
  id: number;
  name: string;
  length_m: number;
  station_unit: string;
  station_unit_m: number;
  stations: StationRange[];
  is_rough?: boolean;
  line: Line | null;
  lanes: Lane[];
}

export interface Basemap {
  kind: "raster" | "style";
  url: string;
  attribution: string;
}

export interface Network {
  units: "metric" | "us";
  basemap: Basemap | null;
  basemap_settings: string | null;
  roads: Road[];
}

export const METRES_PER_DEGREE = 111_320;

/** With `rough`, a long network comes quickly, and its map fetches the detail of what it shows closely. */
export async function loadNetwork(projectId: number | string, rough = false): Promise<Network> {
  const url = `/api/v1/projects/${projectId}/map/roads/`;
  // Under the page's version, the browser may have them from an earlier page.
  const version = !hasHeard("live:sites", "live:resync") && document.querySelector<HTMLMetaElement>("meta[name=roads-version]")?.content;
  const query = new URLSearchParams({ ...(rough && { rough: "true" }), ...(version && { v: version }) }).toString();
  const { sites, ...rest } = await getJson<Omit<Network, "roads"> & { sites: Site[] }>(query ? `${url}?${query}` : url);
  return { ...rest, roads: sites.map((site) => new Road(site, site.is_rough ? `${url}?site=${site.id}` : null)) };
}

/** The index of the step of `knots` that holds `at`, or of the nearer end step. */
function stepAt(knots: number[], at: number): number {
  let [low, high] = [0, knots.length - 2];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (knots[middle] <= at) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function interpolate(knots: number[], values: number[], at: number): number {
  const step = stepAt(knots, at);
  const share = (at - knots[step]) / (knots[step + 1] - knots[step] || 1);
  return values[step] + share * (values[step + 1] - values[step]);
}

export function boxAround(points: LonLat[]): Box {
  const box: Box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [lon, lat] of points) {
    box[0] = Math.min(box[0], lon);
    box[1] = Math.min(box[1], lat);
    box[2] = Math.max(box[2], lon);
    box[3] = Math.max(box[3], lat);
  }
  return box;
}

export function boxWithin([lon, lat]: LonLat, reachM: number): Box {
  const up = reachM / METRES_PER_DEGREE;
  const across = up / Math.cos((lat * Math.PI) / 180);
  return [lon - across, lat - up, lon + across, lat + up];
}

export function boxAroundAll(boxes: Box[]): Box | null {
  const corners = boxes.flatMap(([west, south, east, north]): LonLat[] => [[west, south], [east, north]]);
  return corners.length ? boxAround(corners) : null;
}

/** The shares of a step, from `start` to `end` on one axis, that lie between two limits. */
function within(start: number, end: number, low: number, high: number): Span {
  if (start === end) return start >= low && start <= high ? [0, 1] : [1, 0];
  const [one, other] = [(low - start) / (end - start), (high - start) / (end - start)];
  return [Math.min(one, other), Math.max(one, other)];
}

export class Road {
  readonly id: number;
  readonly name: string;
  readonly lengthM: number;
  readonly lanes: Lane[];
  readonly stations: Stations;
  /** Null while the site is only a chainage; the methods that need a line must not be called. */
  readonly box: Box | null;
  /** The offsets of the outermost edges. */
  readonly edgesM: Span;
  private line: Line;

  constructor(
    site: Site,
    private detailUrl: string | null = null,
  ) {
    this.id = site.id;
    this.name = site.name;
    this.lengthM = site.length_m;
    this.lanes = site.lanes;
    this.stations = new Stations(site.stations, site.station_unit, site.station_unit_m);
    this.line = site.line!;
    this.box = site.line && boxAround(site.line.lon.map((lon, index) => [lon, this.line.lat[index]]));
    const offsets = site.lanes.flatMap((lane) => [...lane.left_m, ...lane.right_m]);
    this.edgesM = [Math.min(0, ...offsets), Math.max(0, ...offsets)];
  }

  /** Fetches its exact line if it has a rough one. False if nothing changed. */
  async sharpen(): Promise<boolean> {
    const url = this.detailUrl;
    if (!url) return false;
    this.detailUrl = null;
    try {
      this.line = (await getJson<{ sites: Site[] }>(url)).sites[0]?.line ?? this.line;
      return true;
    } catch {
      // The next move of the map tries again.
      this.detailUrl = url;
      return false;
    }
  }

  position(distanceM: number, offsetM = 0): LonLat {
    const { distance_m, lon, lat, right_lon, right_lat } = this.line;
    const at = (values: number[]) => interpolate(distance_m, values, distanceM);
    return [at(lon) + offsetM * at(right_lon), at(lat) + offsetM * at(right_lat)];
  }

  /** Degrees clockwise from north, looking up-station. */
  bearing(distanceM: number): number {
    const [[lon, lat], [aheadLon, aheadLat]] = [this.position(distanceM - 0.5), this.position(distanceM + 0.5)];
    return (Math.atan2((aheadLon - lon) * Math.cos((lat * Math.PI) / 180), aheadLat - lat) * 180) / Math.PI;
  }

  /** A span's ends, and the distances between them at which the line bends. */
  knots([fromM, toM]: Span): number[] {
    const all = this.line.distance_m;
    return [fromM, ...all.slice(stepAt(all, fromM) + 1, stepAt(all, toM) + 1), toM];
  }

  stretch(span: Span, offsetM = 0): LonLat[] {
    return this.knots(span).map((distanceM) => this.position(distanceM, offsetM));
  }

  /** The stretches of the centreline that lie inside a box, in order. */
  spansIn([west, south, east, north]: Box): Span[] {
    if (!this.box || this.box[0] > east || this.box[2] < west || this.box[1] > north || this.box[3] < south) return [];
    const { distance_m, lon, lat } = this.line;
    const spans: Span[] = [];
    for (let step = 0; step < lon.length - 1; step++) {
      const across = within(lon[step], lon[step + 1], west, east);
      const up = within(lat[step], lat[step + 1], south, north);
      const [enters, leaves] = [Math.max(0, across[0], up[0]), Math.min(1, across[1], up[1])];
      if (enters >= leaves) continue;
      const at = (share: number) => distance_m[step] * (1 - share) + distance_m[step + 1] * share;
      const last = spans.at(-1);
      if (last?.[1] === at(enters)) last[1] = at(leaves);
      else spans.push([at(enters), at(leaves)]);
    }
    return spans;
  }

  /** Good enough to point with. Stored places are worked out by the server. */
  nearest([toLon, toLat]: LonLat): { distanceM: number; awayM: number } {
    const { distance_m, lon, lat } = this.line;
    const squeeze = Math.cos((toLat * Math.PI) / 180);
    let [distanceM, least] = [0, Infinity];
    for (let step = 0; step < lon.length - 1; step++) {
      const [x, y] = [(toLon - lon[step]) * squeeze, toLat - lat[step]];
      const [dx, dy] = [(lon[step + 1] - lon[step]) * squeeze, lat[step + 1] - lat[step]];
      const share = Math.min(1, Math.max(0, (x * dx + y * dy) / (dx * dx + dy * dy) || 0));
      const squared = (x - share * dx) ** 2 + (y - share * dy) ** 2;
      if (squared >= least) continue;
      least = squared;
      distanceM = distance_m[step] + share * (distance_m[step + 1] - distance_m[step]);
    }
    return { distanceM, awayM: Math.sqrt(least) * METRES_PER_DEGREE };
  }
}
