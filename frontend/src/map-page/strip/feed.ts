/** Keeps the strip chart supplied: what is held is drawn at once, while a better fit is fetched. */

import { coalesced } from "../../lib/coalesce";
import type { Span } from "../../lib/map/road";
import { type Catalogue, loadSeries, type Query, type Series } from "../data";
import { stripVersion } from "../versions";

const PX_A_BIN = 3;
// Fetched on each side of the view, as a share of it, so that sliding seldom shows an edge.
const MARGIN = 0.5;
const TOLERATED_ZOOM = 1.4;
const MOST_BINS = 4096;

type StripQuery = Query & { site: number; quantity: string };

interface Request {
  query: StripQuery;
  catalogue: Catalogue;
  version: string;
  span: Span;
  binM: number;
}

function versionOver(catalogue: Catalogue, { quantity, site }: StripQuery, span: Span): string {
  return stripVersion(catalogue, quantity.split(","), site, span);
}

export class Feed {
  series: Series[] = [];
  status: "loading" | "loaded" | "failed" = "loading";
  private wanted: Request | undefined;
  private readonly fetch = coalesced(() => this.load(this.wanted!), 40);

  constructor(private readonly arrived: () => void) {}

  want(query: StripQuery, catalogue: Catalogue, view: Span, lengthM: number, widthPx: number): void {
    const viewM = view[1] - view[0];
    const binM = (viewM * PX_A_BIN) / Math.max(widthPx, 100);
    if (this.serves(query, catalogue, view, binM)) return;
    if (query.site !== this.wanted?.query.site) [this.series, this.status] = [[], "loading"];
    const span: Span = [Math.max(0, view[0] - viewM * MARGIN), Math.min(lengthM, view[1] + viewM * MARGIN)];
    this.wanted = { query, catalogue, version: versionOver(catalogue, query, span), span, binM };
    this.fetch();
  }

  private serves(query: StripQuery, catalogue: Catalogue, view: Span, binM: number): boolean {
    const last = this.wanted;
    if (!last || JSON.stringify(last.query) !== JSON.stringify(query)) return false;
    if (last.version !== versionOver(catalogue, query, last.span)) return false;
    // One that was lost with the connection is asked for again when the page next catches up.
    if (this.status === "failed" && last.catalogue !== catalogue) return false;
    return last.span[0] <= view[0] && view[1] <= last.span[1] && Math.max(binM / last.binM, last.binM / binM) < TOLERATED_ZOOM;
  }

  private async load({ query, version, span, binM }: Request): Promise<void> {
    // A power of two, so that windows of different widths share one answer.
    const bins = Math.min(2 ** Math.ceil(Math.log2(Math.max(1, (span[1] - span[0]) / binM))), MOST_BINS);
    const series = await loadSeries({ ...query, from_m: span[0].toFixed(3), to_m: span[1].toFixed(3), bins, v: version }).catch(() => null);
    if (query.site !== this.wanted!.query.site) return;
    this.status = series ? "loaded" : "failed";
    this.series = series ?? [];
    this.arrived();
  }
}
