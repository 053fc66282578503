/** Names each lot and gives its verdict as a sign, while the map shows verdicts by colour. */

import { coalesced } from "../lib/coalesce";
import { loadOutlines, LotLayers } from "../lib/lots/outlines";
import type { RoadMap } from "../lib/map";
import type { Scene } from "./scene";

const VERDICT = "lot_verdict";

export class VerdictLabels {
  private layers: LotLayers | undefined;
  /** The edition of the results whose verdicts are wanted, or null while another layer shows. */
  private edition: number | null = null;
  private readonly load = coalesced(async () => {
    const lots = this.edition === null ? [] : await loadOutlines();
    (this.layers ??= new LotLayers(this.roadMap)).showLabels(lots);
  });

  constructor(private readonly roadMap: RoadMap) {}

  show(scene: Scene): void {
    const edition = scene.layer?.key === VERDICT ? scene.edition : null;
    if (edition === this.edition) return;
    this.edition = edition;
    this.load();
  }
}
