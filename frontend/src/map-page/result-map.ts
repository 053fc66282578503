/** The page's map: roads, the chosen layer's tiles, and pointing at them. */

import { type LayerSpecification, type LngLat, Marker, type Point, type VectorTileSource } from "maplibre-gl";

import { coalesced } from "../lib/coalesce";
import { element } from "../lib/dom";
import { type Box, boxAround, createRoadMap, LOWEST_LABEL_LAYER, type Road, type RoadMap } from "../lib/map";
import { boxAroundAll, boxWithin, type Span } from "../lib/map/road";
import { addUnchecked, restyle } from "../lib/map/road-layers";
import { scaleOf, viewBox } from "../lib/map/scale";
import { apiUrl, type Catalogue, type Reading } from "./data";
import { addMarkImages } from "./mark-images";
import { readingsAt, tally } from "./map-readings";
import { resultLayers, SOURCE, widening } from "./result-layers";
import type { Scene } from "./scene";
import { VerdictLabels } from "./verdict-labels";
import { tileVersion, versionOfPart } from "./versions";
import type { View } from "./view";

const NEAR_ROADS_M = 5000;
const LARGEST_TILE_ZOOM = 21;
const SETTLE_CHECK_MS = 10;
const CURSOR_REACH_PX = 40;
const FROM_STRIP = { fromStrip: true };

export interface MapListener {
  /** Unless the strip chart moved it. */
  moved(box: Box, isResize: boolean): void;
  /** The distance is along the strip chart's site, if the pointer is near that. */
  pointed(readings: Reading[], distanceM: number | null, x: number, y: number): void;
  picked(readings: Reading[]): void;
}

export async function createResultMap(container: HTMLElement, latest: () => Scene, view: View, listener: MapListener): Promise<ResultMap> {
  const [lat, lon, zoom, bearing] = view.numbers("at", 4) ?? [NaN];
  const { network } = latest();
  const roadMap = await createRoadMap(container, {
    projectId: document.body.dataset.projectId!,
    network,
    camera: Math.abs(lat) <= 90 ? { center: [lon, lat], zoom, bearing } : undefined,
    extent: () => resultsNearRoads(latest()),
    widening,
    coveredLeftPx: () => coveredByLegend(container),
  });
  return new ResultMap(roadMap, network.roads, view, listener);
}

/** One fix with its latitude and longitude swapped would otherwise shrink the road to a dot. */
function resultsNearRoads({ catalogue: { bounds }, network }: Scene): Box | null {
  const roads = boxAroundAll(network.roads.flatMap((road) => (road.box ? [road.box] : [])));
  if (!bounds || !roads) return bounds;
  const [west, south] = boxWithin([roads[0], roads[1]], NEAR_ROADS_M);
  const [, , east, north] = boxWithin([roads[2], roads[3]], NEAR_ROADS_M);
  return bounds[0] >= west && bounds[1] >= south && bounds[2] <= east && bounds[3] <= north ? bounds : null;
}

/** On a phone the legend is below the map, and covers none of it. */
function coveredByLegend(container: HTMLElement): number {
  const legend = container.parentElement!.querySelector<HTMLElement>(".map-legend")!;
  return legend.offsetWidth < container.offsetWidth ? legend.offsetWidth : 0;
}

/** Resolves once the new tiles have been asked for. The old ones stay until they arrive. */
function setTiles(source: VectorTileSource, url: string): Promise<void> {
  return new Promise((resolve) => {
    const watch = source.on("data", (event) => {
      if (event.sourceDataType !== "content") return;
      watch.unsubscribe();
      resolve();
    });
    source.setTiles([url]);
  });
}

export class ResultMap {
  private readonly redraw = coalesced(() => this.drawResults(), 0);
  private readonly drawn = { tiles: "", style: "", catalogue: undefined as Catalogue | undefined };
  private readonly cursor = new Marker({ element: element("div", { class: "map-cursor" }), rotationAlignment: "map" });
  private readonly verdicts: VerdictLabels;
  private scene: Scene | undefined;
  private picked: LngLat | null = null;
  private size = "";
  private failedTiles = 0;

  constructor(
    private readonly roadMap: RoadMap,
    private roads: Road[],
    private readonly view: View,
    private readonly listener: MapListener,
  ) {
    const { map } = this;
    addMarkImages(map);
    roadMap.readdress((url) => this.withVersion(url));
    this.verdicts = new VerdictLabels(roadMap);
    map.on("move", (event) => this.moved(event));
    map.on("resize", () => requestAnimationFrame(() => this.keepPickInSight()));
    map.on("movestart", (event) => event.originalEvent instanceof Event && (this.picked = null));
    map.on("error", (event) => (this.failedTiles += Number((event as { sourceId?: string }).sourceId === SOURCE)));
    map.on("moveend", () => roadMap.hasView && this.noteCamera());
    map.on("mousemove", (event) => map.isMoving() || this.point(event.point));
    for (const name of ["mouseout", "movestart"] as const) map.on(name, (event) => "fromStrip" in event || listener.pointed([], null, 0, 0));
    map.on("click", (event) => this.pick(event.point));
    map.on("idle", () => Object.assign(map.getContainer().dataset, tally(map)));
    map.getCanvas().ariaLabel = "Map. Arrow keys move it, plus and minus zoom, and Enter opens the test in its middle.";
    map.getCanvas().addEventListener("keydown", (event) => event.key === "Enter" && this.pick(map.project(map.getCenter())));
  }

  get box(): Box {
    return viewBox(this.map);
  }

  show(scene: Scene): void {
    const isNewNetwork = scene.network.roads !== this.roads;
    [this.scene, this.roads] = [scene, scene.network.roads];
    if (isNewNetwork) this.roadMap.show(scene.network.roads);
    else this.roadMap.frame();
    this.roadMap.showUnits(scene.network.units);
    this.verdicts.show(scene);
    this.redraw();
  }

  showCursor(road: Road | undefined, distanceM: number | null): void {
    if (!road?.box || distanceM === null) return void this.cursor.remove();
    const [left, right] = road.edgesM;
    const across = this.roadMap.layers.across(this.map.getZoom());
    this.cursor.getElement().style.width = `${(right - left) * across.drawn + 22}px`;
    const middleM = ((left + right) / 2) * (across.drawn / across.true);
    this.cursor.setLngLat(road.position(distanceM, middleM)).setRotation(road.bearing(distanceM));
    if (!this.cursor.getElement().isConnected) this.cursor.addTo(this.map);
  }

  /** Sliding along never zooms in, or the map would breathe with every bend. */
  follow(road: Road, span: Span, isSliding: boolean): void {
    if (!road.box) return;
    this.roadMap.hasView = true;
    const held = isSliding ? { maxZoom: this.map.getZoom() } : {};
    const camera = this.map.cameraForBounds(boxAround(road.stretch(span)), { padding: this.roadMap.padding, bearing: this.map.getBearing(), ...held });
    if (camera) this.map.jumpTo(camera, FROM_STRIP);
  }

  bringIntoView([west, south, east, north]: Box, marginM: number): void {
    this.map.resize();
    this.roadMap.fit(boxAroundAll([boxWithin([west, south], marginM), boxWithin([east, north], marginM)]));
  }

  /** For a caller that has just shown the map, and cannot wait for it to notice. */
  resize(): void {
    this.map.resize();
  }

  private get map() {
    return this.roadMap.map;
  }

  private noteCamera(): void {
    const { lng, lat } = this.map.getCenter();
    this.view.note({ at: [lat.toFixed(6), lng.toFixed(6), this.map.getZoom().toFixed(2), Math.round(this.map.getBearing())].join("_") });
  }

  /** One step at a time: MapLibre keeps a tile's old data if its address changes while it is being loaded or restyled. */
  private async drawResults(): Promise<void> {
    await this.tilesSettled();
    const { layer, test, filters, catalogue } = this.scene!;
    if (!layer && !this.map.getSource(SOURCE)) return;
    const url = location.origin + apiUrl("tiles/{z}/{x}/{y}.mvt", { ...filters, quantity: layer?.key });
    // Tiles that were lost with the connection are asked for again when the page next catches up.
    const tiles = `${url} ${versionOfPart(catalogue, layer ? [layer.key] : [])} ${this.failedTiles}`;
    this.drawn.catalogue = catalogue;
    const source = this.map.getSource<VectorTileSource>(SOURCE);
    if (!source) this.map.addSource(SOURCE, { type: "vector", tiles: [url], maxzoom: LARGEST_TILE_ZOOM });
    if (source && tiles !== this.drawn.tiles) await setTiles(source, url).then(() => this.tilesSettled());
    this.drawn.tiles = tiles;
    if (layer) await this.setLayers(resultLayers(layer, test, this.roadMap.layers));
  }

  /** Of the tiles that are asked for again, only those that changed then reach the server. */
  private withVersion(address: string): string {
    const [, z, x, y, query] = (address.startsWith(location.origin) && address.match(/\/tiles\/(\d+)\/(\d+)\/(\d+)\.mvt\?(.*)/)) || [];
    const key = new URLSearchParams(query).get("quantity");
    return key && this.drawn.catalogue ? `${address}&v=${tileVersion(this.drawn.catalogue, key, +z, +x, +y)}` : address;
  }

  private async tilesSettled(): Promise<void> {
    while (this.map.getSource(SOURCE) && !this.map.isSourceLoaded(SOURCE)) {
      await new Promise((resolve) => setTimeout(resolve, SETTLE_CHECK_MS));
    }
  }

  private async setLayers(layers: LayerSpecification[]): Promise<void> {
    if (this.drawn.style === (this.drawn.style = JSON.stringify(layers))) return;
    for (const each of layers) {
      if (this.map.getLayer(each.id)) restyle(this.map, each);
      else addUnchecked(this.map, each, LOWEST_LABEL_LAYER);
    }
    this.map.triggerRepaint();
    await this.map.once("render");
  }

  private pick(at: Point): void {
    const readings = readingsAt(this.roadMap, at);
    this.picked = readings.length ? this.map.unproject(at) : null;
    this.listener.picked(readings);
  }

  /** The panel that a click opens takes room from the map, and must not hide what was clicked. */
  private keepPickInSight(): void {
    if (this.picked && this.roadMap.hasView && !this.map.getBounds().contains(this.picked)) this.map.panTo(this.picked, { duration: 250 });
    this.picked = null;
  }

  private moved(event: object): void {
    const { clientWidth, clientHeight } = this.map.getCanvas();
    const isResize = this.size !== (this.size = `${clientWidth} ${clientHeight}`);
    if (!("fromStrip" in event)) this.listener.moved(this.box, isResize);
  }

  private point(at: Point): void {
    const readings = readingsAt(this.roadMap, at);
    this.map.getCanvas().style.cursor = readings.length ? "pointer" : "";
    const road = this.scene?.road;
    const nearest = road?.box ? road.nearest(this.map.unproject(at).toArray()) : null;
    const reachM = road ? CURSOR_REACH_PX / scaleOf(this.map) + Math.max(-road.edgesM[0], road.edgesM[1]) : 0;
    const { left, top } = this.map.getCanvas().getBoundingClientRect();
    this.listener.pointed(readings, nearest && nearest.awayM <= reachM ? nearest.distanceM : null, left + at.x, top + at.y);
  }
}
