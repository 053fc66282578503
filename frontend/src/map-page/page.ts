/** The map page: loads the project, keeps it live, and hands each part its scene. */

import { coalesced } from "../lib/coalesce";
import { loadNetwork, type Span } from "../lib/map/road";
import { loadCatalogue } from "./data";
import { byImportance } from "./families";
import { Toolbar } from "./filters";
import { Legend } from "./legend";
import { Link } from "./linking";
import { Panel } from "./panel";
import { type Loaded, type Scene, sceneOf } from "./scene";
import { Table } from "./table";
import { followUnplaced } from "./unplaced";
import { View } from "./view";

const RETRY_MS = 3000;
const AROUND_A_TEST_M = 40;

export class MapPage {
  private readonly view = new View(() => this.render());
  private readonly parts: { show(scene: Scene): void }[];
  private readonly link: Link;
  // MapLibre is most of the page's weight. The strip chart and the table do not wait for it.
  private readonly mapModule = import("./result-map");
  private loaded: Loaded | undefined;
  private scene!: Scene;
  private areRoadsStale = true;
  private canDrawMap = true;

  constructor(private readonly page: HTMLElement) {
    const panel = new Panel(this.part(".map-panel"), this.view);
    this.link = new Link(page, this.view, panel, () => this.scene);
    const table = new Table(this.part(".map-table"), this.view, (test) => panel.open(test));
    this.parts = [new Toolbar(this.part(".map-toolbar"), this.view), new Legend(this.part(".map-legend")), table, panel, this.link.strip];
    followUnplaced(this.part(".map-unplaced"));
    document.body.addEventListener("live:results", this.refresh);
    for (const name of ["live:sites", "live:resync"]) {
      document.body.addEventListener(name, () => {
        this.areRoadsStale = true;
        this.refresh();
      });
    }
  }

  readonly refresh = coalesced(async () => {
    const isFirst = !this.loaded;
    this.loaded = await this.load().catch((error) => {
      this.areRoadsStale = true;
      this.part('[data-part="unreachable"]').hidden = !isFirst;
      setTimeout(this.refresh, RETRY_MS);
      throw error;
    });
    this.part('[data-part="unreachable"]').hidden = true;
    this.render();
    if (isFirst) void this.start();
  });

  private async load(): Promise<Loaded> {
    const roads = this.areRoadsStale ? loadNetwork(document.body.dataset.projectId!, true) : this.loaded!.network;
    this.areRoadsStale = false;
    const [network, catalogue] = await Promise.all([roads, loadCatalogue()]);
    return { network, catalogue, edition: (this.loaded?.edition ?? 0) + 1 };
  }

  private async start(): Promise<void> {
    const isPlaced = Boolean(this.view.get("at") || this.view.get("span"));
    try {
      const { createResultMap } = await this.mapModule;
      this.link.attach(await createResultMap(this.part(".map-canvas"), () => this.scene, this.view, this.link.mapListener));
    } catch (error) {
      console.warn(error);
      this.canDrawMap = false;
      this.part('[data-part="no-webgl"]').hidden = false;
      this.render();
    }
    if (this.scene.test && !isPlaced) await this.findTest(this.scene.test);
  }

  /** Turns to the quantity, site and stretch of a test that a link names. */
  private async findTest(test: number): Promise<void> {
    const found = await loadCatalogue({ test }).catch(() => null);
    if (!found?.quantities.length) return;
    const hasQuantity = found.quantities.some((layer) => layer.key === this.scene.layer?.key);
    if (!hasQuantity) this.view.set({ quantity: byImportance(found.quantities)[0].key });
    const [site] = found.sites;
    if (site) this.view.set({ site: site.id });
    if (found.bounds && this.page.classList.contains("has-map")) return this.link.map?.bringIntoView(found.bounds, AROUND_A_TEST_M);
    const span: Span | undefined = site && [site.from_m - AROUND_A_TEST_M, site.to_m + AROUND_A_TEST_M];
    if (span) this.link.showStretch(site.id, span);
  }

  private render(): void {
    if (!this.loaded) return;
    this.scene = sceneOf(this.loaded, this.view);
    const hadMap = this.page.classList.contains("has-map");
    this.arrange(this.scene);
    for (const part of this.parts) part.show(this.scene);
    if (!hadMap && this.page.classList.contains("has-map")) this.link.map?.resize();
    this.link.map?.show(this.scene);
  }

  private arrange({ network, catalogue, road, layer, isTable, isStripTall }: Scene): void {
    // GPS fixes beside roads that are only chainages can be seen nowhere but on the map.
    const isMappable = road?.box || (catalogue.bounds && !network.roads.some((each) => each.box));
    const isTabled = isTable && Boolean(layer);
    const states = {
      "is-loaded": true,
      "has-map": Boolean(isMappable) && this.canDrawMap && !isTabled,
      "has-table": isTabled,
      "has-tall-strip": isStripTall,
      "has-road": Boolean(road),
      "has-values": Boolean(layer),
    };
    for (const [name, holds] of Object.entries(states)) this.page.classList.toggle(name, holds);
  }

  private part<Kind extends HTMLElement>(selector: string): Kind {
    return this.page.querySelector<Kind>(selector)!;
  }
}
