/** The specification's limits, kept current for the strip chart. */

import { getJson } from "../../lib/api";
import { coalesced } from "../../lib/coalesce";
import { hasHeard } from "../../lib/live";
import type { Road } from "../../lib/map/road";
import { apiUrl } from "../data";
import type { Track } from "./tracks";

const TOPICS = ["live:lots", "live:sites", "live:resync"];

export interface LimitLine {
  quantity: string;
  site: number;
  from_m: number;
  to_m: number;
  value: number;
  label: string;
  is_mean: boolean;
}

export class Limits {
  private lines: LimitLine[] = JSON.parse(document.querySelector<HTMLElement>("[data-limit-lines]")!.dataset.limitLines!);

  constructor(arrived: () => void) {
    const load = coalesced(async () => {
      // The chart is still of use without them.
      this.lines = (await getJson<{ lines: LimitLine[] }>(apiUrl("limits/lines/")).catch(() => null))?.lines ?? this.lines;
      arrived();
    });
    for (const topic of TOPICS) document.body.addEventListener(topic, load);
    if (hasHeard(...TOPICS)) load();
  }

  on(road: Road, track: Track): LimitLine[] {
    return this.lines.filter((line) => line.site === road.id && track.layers.some((layer) => layer.key === line.quantity));
  }
}
