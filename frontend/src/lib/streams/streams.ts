/** The streams that are open, kept current. */

import { getJson } from "../api";
import { coalesced } from "../coalesce";

export type Series = (number | null)[];

export interface Step {
  id: number;
  time_s: number;
  direction: "up" | "down";
  step_mm: number | null;
  point: [number, number] | null;
  place: string;
}

export interface Segment {
  end_s: number;
  speed_kmh: number | null;
  level: number | null;
  corrected: number | null;
  note: string;
  surface?: string;
  colour?: string;
  friction?: string;
}

export interface Provisional {
  note?: string;
  duration_s?: number;
  place?: string;
  trail?: [number, number][];
  steps?: Step[];
  step_count?: number;
  traces?: Record<string, Series>;
  level?: number;
  unit?: string;
  segments?: Segment[];
  segment_count?: number;
}

export interface Stream {
  id: number;
  name: string;
  method: "survey" | "drive";
  state: "open" | "closing";
  missing_count: number;
  heard_at: string;
  provisional: Provisional;
}

const REST_MS = 80;
// With no events, the page must still come to say that a stream has fallen silent.
const QUIET_MS = 5000;

/** `show` is also given the server's time, since a phone's own clock may be off. */
export function followStreams(address: string, show: (streams: Stream[], nowMs: number) => void): void {
  const refresh = coalesced(async () => {
    const { now, streams } = await getJson<{ now: string; streams: Stream[] }>(address, AbortSignal.timeout(10_000));
    show(streams, Date.parse(now));
  }, REST_MS);
  for (const name of ["live:streams", "live:resync"]) document.body.addEventListener(name, refresh);
  setInterval(refresh, QUIET_MS);
  refresh();
}
