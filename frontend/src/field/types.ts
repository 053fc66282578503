import type { LonLat, Site, Span } from "../lib/map/road";

export type Kind = "sand" | "pendulum" | "photos" | "extent";

export interface Target {
  id: string;
  name: string;
  is_point: boolean;
  site: number | null;
  lane: number | null;
  distance_m: number | null;
  offset_m: number | null;
  position: LonLat | null;
}

export interface Rules {
  volume_ml: number | null;
  swing_count: number;
  swing_tolerance_bpn: number;
  temperature_table: [number, number][];
  bpn_range: Span;
  depth_range_mm: Span;
  temperature_range_c: Span;
  diameter_ratio: number;
  widest_patch_mm: number;
  on_site_m: number;
  same_point_m: number;
}

/** A number in this unit is `zero + step * number` in the metric one. */
export interface Unit {
  symbol: string;
  zero: number;
  step: number;
}

export interface Kit {
  name: string;
  units: "metric" | "us";
  reading_units: Record<"size" | "volume" | "temperature", Unit>;
  rules: Rules;
  sites: Site[];
  layers: { id: number; site: number; name: string }[];
  targets: Target[];
}

export interface Receipt {
  key: string;
  captured_at: string;
  summary: string;
  url: string;
  problem: string;
  is_analysing: boolean;
}

export interface Standing {
  person: number;
  person_name: string;
  /** What this person's tests take if they state none. */
  purpose?: string;
  tested: string[];
  receipts: Receipt[];
}

/** What the phone holds of a project for whoever is signed in. Signing out removes it. */
export interface Desk extends Standing {
  kit: Kit;
  kitAt: number;
}

/** A place as it is shown, and as it is `said` to the server. */
export interface Spot {
  label: string;
  site?: number;
  distanceM?: number;
  offsetM?: number;
  lane?: number;
  target?: string;
  said: Record<string, unknown>;
}

export interface Photo {
  id: string;
  /** Once the server has the file. */
  upload?: number;
}

/** A form's content, kept at every change so that a restart loses nothing. */
export interface Draft {
  isBegun?: boolean;
  typed?: Record<string, string>;
  lanes?: number[];
  photos?: Photo[];
  start?: Spot;
  end?: Spot;
  capturedAt?: string;
}

export interface Entry {
  key: string;
  project: number;
  person: number;
  kind: Kind;
  title: string;
  capturedAt: string;
  spot?: Spot;
  body: Record<string, unknown>;
  draft: Draft;
  /** Why the server would not take it. It is not sent again until it is corrected. */
  refusal?: string;
}

export interface Form {
  content: Node[];
  /** Called whenever the place may have changed. */
  refresh(): void;
  close?(): void;
}
