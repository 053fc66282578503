/** Makes the map and the strip chart share one stretch of road and one cursor. */

import type { Box, Road, Span } from "../lib/map/road";
import type { Reading } from "./data";
import type { Panel } from "./panel";
import type { MapListener, ResultMap } from "./result-map";
import type { Scene } from "./scene";
import { StripChart } from "./strip/chart";
import { Tooltip } from "./tooltip";
import type { View } from "./view";

export class Link {
  readonly strip: StripChart;
  /** Absent until MapLibre has loaded, and for good in a browser with no WebGL. */
  map: ResultMap | undefined;
  private lastBox: string | null = null;
  private readonly tooltip: Tooltip;

  constructor(
    private readonly page: HTMLElement,
    private readonly view: View,
    private readonly panel: Panel,
    private readonly scene: () => Scene,
  ) {
    this.tooltip = new Tooltip(page.querySelector(".map-tooltip")!);
    this.strip = new StripChart(page.querySelector(".strip")!, view, {
      moved: (road, span, isSliding) => this.stripMoved(road, span, isSliding),
      pointed: (...where) => this.stripPointed(...where),
      picked: (readings) => this.pick(readings),
      choseSite: (id) => this.chooseSite(id),
    });
    this.strip.showSpan(view.numbers("span", 2) as Span | null);
  }

  get mapListener(): MapListener {
    return {
      // A stretch chosen on the strip chart holds while a panel opens beside it.
      moved: (box, isResize) => (isResize && this.view.get("span") ? (this.lastBox = box.join()) : this.followMap(box)),
      pointed: (readings, distanceM, x, y) => {
        this.tooltip.show(this.scene(), readings, x, y);
        this.strip.showCursor(distanceM);
        this.map?.showCursor(this.scene().road, distanceM);
      },
      picked: (readings) => this.pick(readings),
    };
  }

  attach(map: ResultMap): void {
    this.map = map;
    map.show(this.scene());
    const { road } = this.scene();
    if (!road || !this.view.numbers("span", 2)) this.followMap(map.box);
    else if (!this.view.get("at")) map.follow(road, this.strip.span, false);
  }

  showStretch(site: number, span: Span): void {
    this.view.set({ site, span: spanText(span) });
    this.strip.showSpan(span);
  }

  private followMap(box: Box): void {
    const { road, network } = this.scene();
    if (!road?.box || !this.page.classList.contains("has-map") || this.lastBox === (this.lastBox = box.join())) return;
    const shown = road.spansIn(box).length ? road : longestIn(network.roads, box);
    if (!shown) return;
    if (shown !== road) this.view.set({ site: shown.id });
    const spans = shown.spansIn(box);
    this.strip.showSpan([spans[0][0], spans.at(-1)![1]]);
    if (this.view.get("span")) this.view.note({ span: null });
  }

  private stripMoved(road: Road, span: Span, isSliding: boolean): void {
    this.view.note({ site: road.id, span: spanText(span) });
    this.map?.follow(road, span, isSliding);
  }

  private stripPointed(readings: Reading[], distanceM: number | null, x: number, y: number): void {
    this.tooltip.show(this.scene(), readings, x, y);
    this.map?.showCursor(this.scene().road, distanceM);
    // Only for the keyboard: a moving mouse would never let a screen reader finish.
    if (this.page.querySelector(".strip canvas:focus-visible")) this.page.querySelector('[data-part="readout"]')!.textContent = this.tooltip.text;
  }

  private chooseSite(id: number): void {
    this.view.set({ site: id });
    this.strip.reset();
  }

  private pick(readings: Reading[]): void {
    if (!readings.length) return;
    this.tooltip.hide();
    const [{ site }] = readings;
    if (site && site !== this.scene().road?.id) {
      this.view.set({ site });
      this.lastBox = null;
      if (this.map) this.followMap(this.map.box);
    }
    void this.panel.pick(this.scene(), readings);
  }
}

function spanText(span: Span): string {
  return span.map((distanceM) => distanceM.toFixed(1)).join("_");
}

function longestIn(roads: Road[], box: Box): Road | undefined {
  const lengths = roads.map((road) => road.spansIn(box).reduce((sum, [fromM, toM]) => sum + toM - fromM, 0));
  const longest = Math.max(...lengths);
  return longest > 0 ? roads[lengths.indexOf(longest)] : undefined;
}
