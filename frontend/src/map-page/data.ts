/** What the page asks the API for. Every number is metric until it is shown. */

import { getJson } from "../lib/api";
import type { Box } from "../lib/map/road";

export interface Layer {
  key: string;
  label: string;
  short_label: string;
  family: string;
  unit: string;
  display: { unit: string; factor: number; decimals: number };
  derived: boolean;
  version: string;
  methods: string[];
  line_methods: string[];
  bases: string[];
  sites: number[];
  count: number;
  unplaced: number;
  unmapped: number;
  range: [number, number];
  notes: { method: string; note: string }[];
  /** Empty unless its values are ids of classes. */
  classes: { id: number; name: string; colour: string }[];
}

/** Where some stored values have changed. With no site, it is on several or on none. */
export interface Change {
  mark: string;
  quantities: string[];
  site: number | null;
  from_m: number | null;
  to_m: number | null;
  box: Box | null;
}

export interface Catalogue {
  quantities: Layer[];
  /** Oldest first. */
  changes: Change[];
  methods: { key: string; label: string }[];
  sites: { id: number; name: string; count: number; from_m: number; to_m: number }[];
  lanes: { id: number; name: string; site: number }[];
  wheel_paths: string[];
  mixes: { id: number; name: string }[];
  date_from: string | null;
  date_to: string | null;
  bounds: Box | null;
}

export interface Series {
  quantity: string;
  method: string;
  basis: string;
  lane: number | null;
  wheel_path: string;
  points: boolean;
  from_m: number[];
  to_m: number[];
  mean: number[];
  min: number[];
  max: number[];
  count: number[];
  test: (number | null)[];
  low?: number[];
  high?: number[];
}

/** A measurement as a tile or the strip chart has it, or several that are too close to tell apart. */
export interface Reading {
  quantity: string;
  method: string;
  basis: string;
  value: number;
  min: number;
  max: number;
  count: number;
  low?: number;
  high?: number;
  test?: number;
  date?: string;
  site?: number;
  lane?: number;
  wheel_path?: string;
  from_m?: number;
  to_m?: number;
  /** Made at spots, as against over a length. */
  isSpot: boolean;
  /** Where to look for its tests if it has no chainage. */
  box?: Box;
}

export interface Row {
  value: number;
  low: number | null;
  high: number | null;
  uncertainty: number | null;
  basis: string;
  method: string;
  conversion: string | null;
  test: number | null;
  test_name: string | null;
  date: string | null;
  mix_name: string | null;
  site_name: string | null;
  from_station: string | null;
  to_station: string | null;
  lane_name: string | null;
  wheel_path: string;
  lon: number | null;
}

export type Query = Record<string, string | number | undefined>;

export function apiUrl(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `/api/v1/projects/${document.body.dataset.projectId}/${path}?${search}`;
}

export function loadCatalogue(query: Query = {}): Promise<Catalogue> {
  return getJson(apiUrl("layers/", query));
}

export function loadRows(query: Query): Promise<{ count: number; results: Row[] }> {
  return getJson(apiUrl("measurements/", query));
}

export async function loadSeries(query: Query): Promise<Series[]> {
  const { series } = await getJson<{ series: Series[] }>(apiUrl("strip/", query));
  // Beside a predicted series, the others come with empty intervals.
  return series.map((each) => (each.low?.length ? each : { ...each, low: undefined, high: undefined }));
}
