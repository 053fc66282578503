/** A MapLibre map of a project's roads, for any page to add its own layers to. */

import { Map, type MapOptions, type PaddingOptions, prewarm, setWorkerUrl } from "maplibre-gl";
import workerUrl from "maplibre-gl/dist/maplibre-gl-worker.mjs?worker&url";
import "maplibre-gl/dist/maplibre-gl.css";

import { coalesced } from "../coalesce";
import { addControls } from "./controls";
import { addGround } from "./ground";
import { type Box, boxAroundAll, loadNetwork, type Network, type Road } from "./road";
import { RoadLayers, type Widening } from "./road-layers";
import "./map.css";

export { type Box, boxAround, type LonLat, Road } from "./road";
export { collection, feature } from "./road-features";
export { FONT, LOWEST_LABEL_LAYER } from "./road-layers";

setWorkerUrl(workerUrl);
// The worker then loads while the page waits for its roads and results.
prewarm();

const FIT_PADDING_PX = 48;
const BUTTONS_PX = 40;
const FIT_LARGEST_ZOOM = 19;

export interface RoadMapOptions {
  projectId: number | string;
  /** Where to start. Without it the map fits the roads, including the first that arrives. */
  camera?: Pick<MapOptions, "center" | "zoom" | "bearing">;
  /** Which sites to draw. All of them by default. */
  shows?: (road: Road) => boolean;
  /** What "Show everything" takes in besides the roads. */
  extent?: () => Box | null;
  widening?: Widening;
  /** The width of anything that the page lays over the map's left side. */
  coveredLeftPx?: () => number;
  /** From a page that loads the roads itself. It then calls `show` when they change. */
  network?: Network;
}

export class RoadMap {
  roads: Road[] = [];
  readonly layers: RoadLayers;
  readonly showUnits: (units: Network["units"]) => void;
  /** Until someone chooses a view, the map keeps everything in sight as roads arrive. */
  hasView: boolean;
  private readonly listening = new AbortController();
  private framed = "";

  constructor(
    readonly map: Map,
    network: Network,
    private readonly options: RoadMapOptions,
  ) {
    this.hasView = Boolean(options.camera);
    addGround(map);
    map.on("movestart", (event) => (this.hasView ||= Boolean(event.originalEvent)));
    map.on("resize", () => this.frame());
    // Framed first, so that the roads are laid out once, for the view in which they will be seen.
    this.take(network.roads);
    this.layers = new RoadLayers(map, options.widening ?? (() => 1), this.roads);
    this.showUnits = addControls(map, network, () => this.fit(this.everything(), true));
    if (!options.network) this.followChanges();
  }

  show(roads: Road[]): void {
    this.take(roads);
    this.layers.show(this.roads);
  }

  /** Takes in everything, unless someone has chosen a view. */
  frame(): void {
    const { clientWidth, clientHeight } = this.map.getCanvas();
    const box = this.everything();
    if (this.hasView || !box || this.framed === (this.framed = [box, clientWidth, clientHeight, this.options.coveredLeftPx?.()].join())) return;
    this.moveTo(box, false);
  }

  fit(box: Box | null, animate = false): void {
    if (!box) return;
    this.hasView = true;
    this.moveTo(box, animate);
  }

  /** What a fitted view leaves free, so that nothing lies under the buttons or a legend. */
  get padding(): PaddingOptions {
    const { clientWidth, clientHeight } = this.map.getCanvas();
    const gap = Math.min(FIT_PADDING_PX, clientWidth / 12, clientHeight / 9);
    const [left, right] = [this.options.coveredLeftPx?.() ?? 0, BUTTONS_PX].map((px) => gap + Math.min(px, clientWidth / 3));
    return { top: gap, bottom: gap, left, right };
  }

  remove(): void {
    this.listening.abort();
    this.map.remove();
  }

  private take(roads: Road[]): void {
    this.roads = roads.filter(this.options.shows ?? (() => true));
    this.frame();
  }

  /** Each address that the map asks for passes through `change`. */
  readdress(change: (url: string) => string): void {
    this.map.setTransformRequest((url) => requestFor(change(url)));
  }

  private moveTo(box: Box, animate: boolean): void {
    this.map.fitBounds(box, { padding: this.padding, maxZoom: FIT_LARGEST_ZOOM, bearing: this.map.getBearing(), animate, duration: 400 });
  }

  private everything(): Box | null {
    const boxes = [...this.roads.map((road) => road.box), this.options.extent?.()];
    return boxAroundAll(boxes.filter((box): box is Box => Boolean(box)));
  }

  private followChanges(): void {
    const { signal } = this.listening;
    const refresh = coalesced(async () => {
      const { roads, units } = await loadNetwork(this.options.projectId);
      if (signal.aborted) return;
      this.show(roads);
      this.showUnits(units);
    });
    for (const name of ["live:sites", "live:resync"]) document.body.addEventListener(name, refresh, { signal });
  }
}

/** Tile servers ask who is calling, and the site's own policy would not tell them. */
function requestFor(url: string) {
  return { url, referrerPolicy: "strict-origin-when-cross-origin" as const };
}

/** Resolves once layers can be added. The container needs a height; `.road-map` gives one. */
export async function createRoadMap(container: HTMLElement, options: RoadMapOptions): Promise<RoadMap> {
  const map = new Map({
    container,
    // With no `glyphs` address, MapLibre draws text from the page's own font.
    style: { version: 8, sources: {}, layers: [], transition: { duration: 0 } },
    center: [0, 20],
    zoom: 1,
    maxZoom: 22,
    maxPitch: 0,
    fadeDuration: 0,
    attributionControl: { compact: false },
    transformRequest: requestFor,
    ...options.camera,
  });
  // A map that cannot tilt shows no sky, yet MapLibre would shade every pixel of each frame with a clear one.
  map.painter.drawFunctions.sky = () => {};
  const [network] = await Promise.all([options.network ?? loadNetwork(options.projectId), map.once("style.load")]);
  return new RoadMap(map, network, options);
}
