/** Keeps the strip chart supplied: what is held is drawn at once, while a better fit is fetched. */

import { coalesced } from "../../lib/coalesce";
import type { Span } from "../../lib/map/road";
import { loadSeries, type Query, type Series } from "../data";

const PX_A_BIN = 3;
// Fetched on each side of the view, as a share of it, so that sliding seldom shows an edge.
const MARGIN = 0.5;
const TOLERATED_ZOOM = 1.4;

interface Request {
  query: Query;
  edition: number;
  span: Span;
  binM: number;
}

export class Feed {
  series: Series[] = [];
  status: "loading" | "loaded" | "failed" = "loading";
  private wanted: Request | undefined;
  private readonly fetch = coalesced(() => this.load(this.wanted!), 40);

  constructor(private readonly arrived: () => void) {}

  want(query: Query, edition: number, view: Span, lengthM: number, widthPx: number): void {
    const viewM = view[1] - view[0];
    const binM = (viewM * PX_A_BIN) / Math.max(widthPx, 100);
    if (this.serves(query, edition, view, binM)) return;
    if (query.site !== this.wanted?.query.site) [this.series, this.status] = [[], "loading"];
    const span: Span = [Math.max(0, view[0] - viewM * MARGIN), Math.min(lengthM, view[1] + viewM * MARGIN)];
    this.wanted = { query, edition, span, binM };
    this.fetch();
  }

  private serves(query: Query, edition: number, view: Span, binM: number): boolean {
    const last = this.wanted;
    if (!last || last.edition !== edition || JSON.stringify(last.query) !== JSON.stringify(query)) return false;
    return last.span[0] <= view[0] && view[1] <= last.span[1] && Math.max(binM / last.binM, last.binM / binM) < TOLERATED_ZOOM;
  }

  private async load({ query, span, binM }: Request): Promise<void> {
    const bins = Math.ceil((span[1] - span[0]) / binM);
    const series = await loadSeries({ ...query, from_m: span[0].toFixed(3), to_m: span[1].toFixed(3), bins }).catch(() => null);
    if (query.site !== this.wanted!.query.site) return;
    this.status = series ? "loaded" : "failed";
    this.series = series ?? [];
    this.arrived();
  }
}
