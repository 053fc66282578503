/** The strip chart: one site's values against its chainage. */

import type { Road, Span } from "../../lib/map/road";
import type { Reading } from "../data";
import { familyOf } from "../families";
import type { Scene } from "../scene";
import type { View } from "../view";
import { Captions } from "./captions";
import { Feed } from "./feed";
import { type Gestures, listenForGestures } from "./gestures";
import { type Layout, layoutOf } from "./layout";
import { Limits } from "./limits";
import { Painter } from "./painting";
import { type Frame, frameOf, type Plot, plotOf, readingOf, type Spot, spotsAt, type Track, tracksOf } from "./tracks";

const MARGINS_PX = { left: 46, right: 16, axis: 24 };
const SHORTEST_VIEW_M = 2;

export interface StripListener {
  moved(road: Road, span: Span, isSliding: boolean): void;
  pointed(readings: Reading[], distanceM: number | null, x: number, y: number): void;
  picked(readings: Reading[]): void;
  choseSite(id: number): void;
}

export class StripChart implements Gestures {
  private readonly canvas: HTMLCanvasElement;
  private readonly painter: Painter;
  private readonly captions: Captions;
  private readonly feed = new Feed(() => this.redraw());
  private readonly limits = new Limits(() => this.redraw());
  private readonly preferred = new Map<string, string>();
  private scene!: Scene;
  private tracks: Track[] = [];
  /** Null for the whole site. */
  private wantedSpan: Span | null = null;
  private cursorM: number | null = null;
  private trackIndex = 0;
  private spots: Spot[] = [];
  private isDrawPending = false;

  constructor(
    private readonly box: HTMLElement,
    view: View,
    private readonly listener: StripListener,
  ) {
    this.canvas = box.querySelector("canvas")!;
    this.painter = new Painter(this.canvas);
    this.captions = new Captions(box, view, listener.choseSite);
    listenForGestures(this.canvas, this);
    const buttons = { in: () => this.zoom(2), out: () => this.zoom(0.5), all: () => this.reset() };
    for (const [name, act] of Object.entries(buttons)) box.querySelector(`[data-zoom="${name}"]`)!.addEventListener("click", act);
    // Observers run before the frame is painted, so drawing here shows no stretched picture.
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    void document.fonts.ready.then(() => this.redraw());
  }

  show(scene: Scene): void {
    if (this.scene && scene.road?.id !== this.scene.road?.id) this.wantedSpan = this.cursorM = null;
    this.scene = scene;
    if (scene.layer) {
      // The map's order tells which was chosen last.
      this.preferred.delete(familyOf(scene.layer));
      this.preferred.set(familyOf(scene.layer), scene.layer.key);
    }
    this.tracks = tracksOf(scene, this.preferred);
    this.box.style.setProperty("--tracks", String(this.tracks.length));
    this.box.classList.toggle("is-bare", this.tracks.length === 0);
    this.captions.showHeader(scene);
    this.redraw();
  }

  showSpan(span: Span | null): void {
    this.wantedSpan = span;
    this.redraw();
  }

  showCursor(distanceM: number | null): void {
    if (distanceM === this.cursorM && !this.spots.length) return;
    [this.cursorM, this.spots] = [distanceM, []];
    this.redraw();
  }

  zoom(factor: number, x?: number): void {
    const [fromM, toM] = this.span;
    const pivotM = x === undefined ? (this.cursorM ?? (fromM + toM) / 2) : this.distanceAt(x);
    const shrink = Math.max(1 / factor, SHORTEST_VIEW_M / (toM - fromM));
    this.move([pivotM - (pivotM - fromM) * shrink, pivotM + (toM - pivotM) * shrink], false);
  }

  slide(px: number): void {
    const byM = this.distanceAt(0) - this.distanceAt(px);
    this.move([this.span[0] + byM, this.span[1] + byM], true);
  }

  reset(): void {
    this.move([0, this.road.lengthM], false);
  }

  point(x: number, y: number): void {
    if (!this.tracks.length) return;
    this.trackIndex = this.layout.rows.slice(0, -1).filter((row) => row.bottom <= y).length;
    this.placeCursor(Math.min(this.span[1], Math.max(this.span[0], this.distanceAt(x))), y);
  }

  leave(): void {
    this.showCursor(null);
    this.listener.pointed([], null, 0, 0);
  }

  step(along: number, across: number): void {
    this.trackIndex = Math.min(this.layout.rows.length - 1, Math.max(0, this.trackIndex + across));
    const fromM = this.cursorM ?? this.span[0];
    const middles = this.plots[this.trackIndex].series.flatMap(({ from_m, to_m }) => from_m.map((each, index) => (each + to_m[index]) / 2));
    const ahead = middles.map((middleM) => (middleM - fromM) * along).filter((awayM) => awayM > 1e-3);
    const toM = ahead.length ? fromM + along * Math.min(...ahead) : fromM;
    if (toM < this.span[0] || toM > this.span[1]) this.slide(this.frame.x(fromM) - this.frame.x(toM));
    this.placeCursor(toM);
  }

  pick(): void {
    this.listener.picked(this.readings);
  }

  private get road(): Road {
    return this.scene.road!;
  }

  get span(): Span {
    const { lengthM } = this.road;
    const [fromM, toM] = this.wantedSpan ?? [0, lengthM];
    const viewM = Math.min(lengthM, Math.max(SHORTEST_VIEW_M, toM - fromM));
    const startM = Math.max(0, Math.min((fromM + toM - viewM) / 2, lengthM - viewM));
    return [startM, Math.min(lengthM, startM + viewM)];
  }

  private get layout(): Layout {
    return layoutOf(this.tracks, [...this.preferred.keys()], this.canvas.clientWidth, this.canvas.clientHeight - MARGINS_PX.axis);
  }

  private get frame(): Frame {
    return frameOf(this.span, this.layout.sidePx + MARGINS_PX.left, this.canvas.clientWidth - MARGINS_PX.right);
  }

  private get plots(): Plot[] {
    return this.layout.rows.map(({ track, top, bottom }) => plotOf(track, this.feed.series, this.limits.on(this.road, track), this.span, top, bottom));
  }

  private get readings(): Reading[] {
    return this.spots.map(({ series, index }) => readingOf(this.road, series, index));
  }

  private distanceAt(x: number): number {
    const { span, left, right } = this.frame;
    return span[0] + ((x - left) / (right - left)) * (span[1] - span[0]);
  }

  private move(span: Span, isSliding: boolean): void {
    this.leave();
    this.showSpan(span);
    this.listener.moved(this.road, this.span, isSliding);
  }

  private placeCursor(distanceM: number, y?: number): void {
    const [x, plot] = [this.frame.x(distanceM), this.plots[this.trackIndex]];
    [this.cursorM, this.spots] = [distanceM, spotsAt(this.frame, plot, x, y)];
    this.canvas.classList.toggle("is-over-value", this.spots.length > 0);
    const { left, top } = this.canvas.getBoundingClientRect();
    this.listener.pointed(this.readings, distanceM, left + x, top + plot.top);
    this.redraw();
  }

  private redraw(): void {
    if (this.isDrawPending) return;
    this.isDrawPending = true;
    requestAnimationFrame(() => this.draw());
  }

  private draw(): void {
    this.isDrawPending = false;
    if (!this.tracks.length || !this.canvas.clientWidth) return;
    const { scene, road, frame, painter } = this;
    const quantity = this.tracks.flatMap((track) => track.layers.map((layer) => layer.key)).join();
    this.feed.want({ ...scene.filters, site: road.id, quantity }, scene.catalogue, frame.span, road.lengthM, frame.right - frame.left);
    this.captions.showTracks(scene, this.layout, this.feed);
    const { plots } = this;
    painter.clear();
    for (const plot of plots) painter.values(frame, plot);
    painter.stations(road, frame, plots, this.cursorM);
    for (const plot of plots) painter.limits(frame, plot);
    for (const plot of plots) painter.series(road, frame, plot, scene.test);
    this.box.dataset.limits = String(plots.flatMap((plot) => plot.limits).length);
    this.box.dataset.rendered = String(this.feed.series.reduce((sum, series) => sum + series.mean.length, 0));
    if (this.cursorM === null) return;
    painter.cursor(road, frame, plots, this.cursorM);
    const plot = plots[this.trackIndex];
    for (const spot of this.spots) if (plot?.series.includes(spot.series)) painter.ring(frame, plot, spot, frame.x(this.cursorM));
  }
}
