/** Draws the strip chart on its canvas. */

import { token } from "../../lib/dom";
import type { Road } from "../../lib/map/road";
import { roundStep } from "../../lib/map/stations";
import { classOf, markOf, narrowMethods, OUTLINES, type Shape } from "../appearance";
import type { Series } from "../data";
import { endsOf, placeLabels } from "./limit-labels";
import { runsOf } from "./runs";
import { colourOf, eachWithin, type Frame, isMark, levelOf, type Plot, type Spot } from "./tracks";

type Pen = CanvasRenderingContext2D;

const STATION_SPACING_PX = 84;
const CURSOR_LABEL_PX = 54;
const VALUE_SPACING_PX = 17;
const MOST_VALUES = 10;
const MARK_RADIUS_PX = 3.8;
const WIDEST_BAND_PX = 22;
const LABELLED_BAND_PX = 13;
const LANE_NAME_PX = 20;
// Steps narrower than this would look like a comb, so they are joined middle to middle.
const STEP_FROM_PX = 14;

export class Painter {
  private readonly colours = Object.fromEntries(["ink", "ink-soft", "line", "line-soft", "marking", "warn", "bad"].map((name) => [name, token(name)]));
  private readonly font = `11px ${token("font")}`;
  private readonly pen: Pen;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.pen = canvas.getContext("2d")!;
  }

  clear(): void {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((px) => Math.round(px * devicePixelRatio));
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.pen, { font: this.font, textBaseline: "middle", lineJoin: "round" });
  }

  stations(road: Road, frame: Frame, plots: Plot[], cursorM: number | null): void {
    const step = road.stations.step((STATION_SPACING_PX * (frame.span[1] - frame.span[0])) / (frame.right - frame.left));
    const equations = road.stations.equations().filter(({ distanceM }) => distanceM >= frame.span[0] && distanceM <= frame.span[1]);
    const labelY = plots.at(-1)!.bottom + 12;
    for (const { distanceM, label } of road.stations.ticks(...frame.span, step)) {
      const x = frame.x(distanceM);
      this.uprights(plots, x, this.colours["line-soft"]);
      const isClear = equations.every((each) => Math.abs(frame.x(each.distanceM) - x) > STATION_SPACING_PX + 8);
      const isUnderCursor = cursorM !== null && Math.abs(frame.x(cursorM) - x) < CURSOR_LABEL_PX;
      if (isClear && !isUnderCursor) this.centred(label, x, labelY, this.colours["ink-soft"]);
    }
    for (const { distanceM, label } of equations) {
      this.uprights(plots, frame.x(distanceM), this.colours.warn, [3, 3]);
      this.centred(label, frame.x(distanceM), labelY, this.colours.warn);
    }
  }

  values({ left, right }: Frame, { track, range, top, bottom, y }: Plot): void {
    if (track.layers[0].classes.length) return;
    const { factor } = track.layers[0].display;
    const step = roundStep((range[1] - range[0]) * factor * Math.max(VALUE_SPACING_PX / Math.max(bottom - top, 1), 1 / MOST_VALUES));
    const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    Object.assign(this.pen, { textAlign: "right", fillStyle: this.colours["ink-soft"] });
    for (let count = Math.ceil((range[0] * factor) / step); count * step <= range[1] * factor; count++) {
      const level = Math.round(y((count * step) / factor)) + 0.5;
      this.rule([left, level], [right, level], this.colours["line-soft"]);
      this.pen.fillText((count * step).toFixed(decimals), left - 7, level);
    }
    this.rule([left, Math.round(bottom) + 0.5], [right, Math.round(bottom) + 0.5], this.colours.line);
  }

  series(road: Road, frame: Frame, plot: Plot, openTest: number | null): void {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(frame.left, plot.top, frame.right - frame.left, plot.bottom - plot.top);
    this.pen.clip();
    if (plot.lanes.length) {
      this.classBands(road, frame, plot);
      return this.pen.restore();
    }
    const lengths = plot.series.filter((series) => !series.points);
    for (const series of lengths) this.band(frame, plot, series, colourOf(road, series));
    for (const series of lengths) this.highlight(frame, plot, series, openTest);
    const narrow = narrowMethods(plot.track.layers[0]);
    const isWide = (series: Series) => narrow.length > 0 && !narrow.includes(series.method);
    const wideFirst = lengths.toSorted((one, other) => Number(isWide(other)) - Number(isWide(one)));
    for (const series of wideFirst) this.line(frame, plot, series, colourOf(road, series), isWide(series));
    this.pen.restore();
    // Where a label finds no clear place, it must not hide a test.
    this.limitLabels(frame, plot);
    for (const series of plot.series) this.marks(frame, plot, series, colourOf(road, series), openTest);
  }

  /** Drawn under the values. */
  limits(frame: Frame, plot: Plot): void {
    for (const line of plot.limits) {
      const [[from, to], y] = [endsOf(frame, line), plot.y(line.value)];
      this.stroke([[[from, y], [to, y]]], this.colours.bad, 1.2, line.is_mean ? [2, 3] : [7, 4]);
    }
  }

  cursor(road: Road, frame: Frame, plots: Plot[], distanceM: number): void {
    if (distanceM < frame.span[0] || distanceM > frame.span[1]) return;
    const [x, y] = [frame.x(distanceM), plots.at(-1)!.bottom + 12];
    this.uprights(plots, x, this.colours.ink);
    const label = road.stations.label(distanceM, frame.span[1] - frame.span[0] < 500 ? 1 : 0);
    const half = this.pen.measureText(label).width / 2 + 7;
    const middle = Math.min(Math.max(x, half), this.canvas.clientWidth - half);
    this.pen.fillStyle = this.colours.ink;
    this.pen.beginPath();
    this.pen.roundRect(middle - half, y - 9, 2 * half, 18, 4);
    this.pen.fill();
    this.centred(label, middle, y, "#fff");
  }

  ring(frame: Frame, plot: Plot, spot: Spot, cursorX: number): void {
    const x = isMark(frame, spot) ? middleX(frame, spot.series, spot.index) : cursorX;
    this.shape("circle", x, levelOf(plot, spot), 7, "transparent", this.colours.ink);
  }

  private limitLabels(frame: Frame, plot: Plot): void {
    const widthOf = (text: string) => this.pen.measureText(text).width + 6;
    for (const { text, x, y } of placeLabels(frame, plot, widthOf)) this.tag(text, x, y, this.colours.bad);
  }

  private classBands(road: Road, frame: Frame, plot: Plot): void {
    const heightPx = Math.min(WIDEST_BAND_PX, (plot.bottom - plot.top) / plot.lanes.length - 1);
    for (const series of plot.series) {
      const middle = levelOf(plot, { series, index: 0 });
      eachWithin(series, frame.span, (index) => {
        const [from, to] = [Math.floor(frame.x(series.from_m[index])), Math.ceil(frame.x(series.to_m[index]))];
        this.pen.fillStyle = classOf(plot.track.layers[0], series.mean[index]).colour;
        this.pen.fillRect(from, middle - heightPx / 2, Math.max(to - from, 2), heightPx);
      });
    }
    if (heightPx < LABELLED_BAND_PX) return;
    for (const series of plot.series) this.classNames(frame, plot, series);
    for (const series of plot.series) this.tag(road.lanes.find((lane) => lane.id === series.lane)?.name, frame.left + 2, levelOf(plot, { series, index: 0 }));
  }

  /** Each unbroken run of a class is named, or else given its first word, so that colour is not all. */
  private classNames(frame: Frame, plot: Plot, series: Series): void {
    let from: number | undefined;
    eachWithin(series, frame.span, (index) => {
      from ??= Math.max(frame.x(series.from_m[index]), frame.left + LANE_NAME_PX);
      const to = Math.min(frame.x(series.to_m[index]), frame.right);
      if (to < frame.right && series.mean[index + 1] === series.mean[index] && frame.x(series.from_m[index + 1]) - to < 2) return;
      const { name } = classOf(plot.track.layers[0], series.mean[index]);
      const [widthOf, roomPx] = [(text: string) => this.pen.measureText(text).width + 6, to - from - 4];
      const text = [name, name.split(" ")[0]].find((each) => widthOf(each) < roomPx);
      if (text) this.tag(text, (from + to - widthOf(text)) / 2, levelOf(plot, { series, index }));
      from = undefined;
    });
  }

  private tag(text: string | undefined, x: number, y: number, colour = this.colours.ink): void {
    if (!text) return;
    Object.assign(this.pen, { fillStyle: "#fff", textAlign: "left" });
    this.pen.fillRect(x, y - 6, this.pen.measureText(text).width + 6, 12);
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x + 3, y);
  }

  private band(frame: Frame, plot: Plot, series: Series, colour: string): void {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: series.low ? 0.09 : 0.18 });
    this.pen.beginPath();
    for (const run of runsOf(frame, series)) {
      const [upper, lower] = [series.high ?? series.max, series.low ?? series.min].map((values) => outline(frame, plot, series, run, values));
      this.trace([...upper, ...lower.reverse()]);
    }
    this.pen.fill();
    this.pen.globalAlpha = 1;
  }

  private highlight(frame: Frame, plot: Plot, series: Series, test: number | null): void {
    const runs = runsOf(frame, series, (index) => test !== null && series.test[index] === test);
    this.stroke(runs.map((run) => outline(frame, plot, series, run, series.mean)), this.colours.marking, 6);
  }

  private line(frame: Frame, plot: Plot, series: Series, colour: string, isWide: boolean): void {
    const paths = runsOf(frame, series).map((run) => outline(frame, plot, series, run, series.mean));
    this.stroke(paths, isWide ? `${colour}80` : colour, isWide ? 3 : 1.4, series.basis === "indicative" ? [4, 3] : []);
  }

  private marks(frame: Frame, plot: Plot, series: Series, colour: string, openTest: number | null): void {
    const [fill, edge] = series.basis === "indicative" ? ["#fff", colour] : [colour, "#fff"];
    eachWithin(series, frame.span, (index) => {
      if (!isMark(frame, { series, index })) return;
      const [x, y] = [middleX(frame, series, index), plot.y(series.mean[index])];
      const [low, high] = [series.low ?? series.min, series.high ?? series.max].map((values) => plot.y(values[index]));
      if (low > high) this.rule([x, low], [x, high], `${colour}88`);
      if (openTest !== null && series.test[index] === openTest) this.shape("circle", x, y, 8, this.colours.marking, this.colours.ink);
      this.shape(markOf(series.method).shape, x, y, MARK_RADIUS_PX + 0.6, fill, edge);
    });
  }

  private shape(shape: Shape, x: number, y: number, radius: number, fillStyle: string, strokeStyle: string): void {
    Object.assign(this.pen, { fillStyle, strokeStyle, lineWidth: 1.3 });
    this.pen.beginPath();
    this.trace(OUTLINES[shape].map(([dx, dy]) => [x + dx * radius, y + dy * radius]));
    this.pen.closePath();
    this.pen.fill();
    this.pen.stroke();
  }

  private centred(text: string, x: number, y: number, fillStyle: string): void {
    const half = this.pen.measureText(text).width / 2;
    Object.assign(this.pen, { fillStyle, textAlign: "center" });
    this.pen.fillText(text, Math.min(Math.max(x, half), this.canvas.clientWidth - half - 2), y);
  }

  private uprights(plots: Plot[], x: number, colour: string, dashes: number[] = []): void {
    const sharpX = Math.round(x) + 0.5;
    this.stroke(plots.map(({ top, bottom }) => [[sharpX, top], [sharpX, bottom]]), colour, 1, dashes);
  }

  private rule(from: number[], to: number[], colour: string): void {
    this.stroke([[from, to]], colour, 1);
  }

  private stroke(paths: number[][][], strokeStyle: string, lineWidth: number, dashes: number[] = []): void {
    Object.assign(this.pen, { strokeStyle, lineWidth });
    this.pen.setLineDash(dashes);
    this.pen.beginPath();
    for (const path of paths) this.trace(path);
    this.pen.stroke();
    this.pen.setLineDash([]);
  }

  private trace(path: number[][]): void {
    path.forEach(([x, y], index) => (index ? this.pen.lineTo(x, y) : this.pen.moveTo(x, y)));
  }
}

function middleX(frame: Frame, series: Series, index: number): number {
  return frame.x((series.from_m[index] + series.to_m[index]) / 2);
}

function outline(frame: Frame, plot: Plot, series: Series, run: number[], values: number[]): number[][] {
  return run.flatMap((index) => {
    const [from, to, y] = [frame.x(series.from_m[index]), frame.x(series.to_m[index]), plot.y(values[index])];
    if (to - from >= STEP_FROM_PX) return [[from, y], [to, y]];
    return [...(index === run[0] ? [[from, y]] : []), [(from + to) / 2, y], ...(index === run.at(-1) ? [[to, y]] : [])];
  });
}
