/** Draws a drive's rows against its time: level, speed, scalogram, groups, labels and surface. */

import { token } from "../dom";
import type { Desk, Span } from "./desk";
import { clock } from "../numbers";
import { classLook, groupLook, type Look } from "./looks";

export const LEFT_PX = 84;
const [GAP_PX, AXIS_PX, TICK_GAP_PX] = [6, 20, 90];
const TICK_STEPS_S = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14_400];
const HEIGHTS_PX = { Level: 84, Speed: 60, Scalogram: 96, Groups: 22, Labels: 22, Surface: 22 };

export interface Row {
  name: keyof typeof HEIGHTS_PX;
  top: number;
  height: number;
}

type Point = [timeS: number, value: number | null];
type Band = [startS: number, endS: number, look: Look];

export function rowsOf({ drive }: Desk): Row[] {
  const absent = { Speed: drive.segments.every(({ speed_kmh }) => speed_kmh === null), Surface: !drive.surface_basis };
  const names = (Object.keys(HEIGHTS_PX) as Row["name"][]).filter((name) => !absent[name as "Speed"]);
  let next = 0;
  return names.map((name) => ({ name, height: HEIGHTS_PX[name], top: (next += HEIGHTS_PX[name] + GAP_PX) - HEIGHTS_PX[name] - GAP_PX }));
}

export function heightOf(rows: Row[]): number {
  return rows.at(-1)!.top + rows.at(-1)!.height + AXIS_PX;
}

export class Painter {
  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly desk: Desk,
    private readonly view: Span,
    private readonly width: number,
    private readonly rows: Row[],
  ) {
    pen.font = `11px ${token("font")}`;
    pen.textBaseline = "middle";
  }

  x(timeS: number): number {
    return LEFT_PX + ((timeS - this.view[0]) / (this.view[1] - this.view[0])) * (this.width - LEFT_PX);
  }

  paintRows(scalogram: HTMLImageElement): void {
    for (const row of this.rows) {
      this.pen.fillStyle = token("ground");
      this.pen.fillRect(LEFT_PX, row.top, this.width, row.height);
      this.text(row.name, 0, row.top + 11, "left", "ink");
      if (row.name === "Level") this.level(row);
      else if (row.name === "Speed") this.speed(row);
      else if (row.name === "Scalogram") this.scalogram(row, scalogram);
      else this.clipped(row, () => this.bands(row.name).forEach((band) => this.band(row, band)));
    }
    this.axis();
  }

  paintCursor(): void {
    const { pen, desk } = this;
    const whole = { top: 0, height: heightOf(this.rows) - AXIS_PX };
    this.clipped(whole, () => {
      [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [token("accent"), `${token("accent")}14`, 2];
      for (const [from, to] of desk.chosenSpans.map((span) => span.map((timeS) => this.x(timeS)))) {
        pen.fillRect(from, 0, to - from, whole.height);
        pen.strokeRect(from + 1, 1, to - from - 2, whole.height - 2);
      }
      for (const [colour, widthPx] of [["paper", 4], ["bad", 2]] as const) {
        pen.fillStyle = token(colour);
        pen.fillRect(this.x(desk.cursorS) - widthPx / 2, 0, widthPx, whole.height);
      }
    });
  }

  private level(row: Row): void {
    const { trace, drive } = this.desk;
    const driven = trace.levels.map((level, index): Point => [trace.level.first_s + index * trace.step_s, level]);
    const corrected = drive.segments.flatMap((each): Point[] => [[each.start_s, each.corrected], [each.end_s, each.corrected]]);
    const range = this.scale(row, [...driven, ...corrected], drive.unit);
    this.clipped(row, () => {
      for (const segment of drive.segments) if (segment.flags.length) this.hatch(row, segment.start_s, segment.end_s);
      this.line(row, driven, range, "line-strong", 1);
      this.line(row, corrected, range, "accent", 2);
    });
    this.text("as driven", 0, row.top + 42, "left", "ink-soft");
    this.text("corrected", 0, row.top + 56, "left", "accent");
  }

  private speed(row: Row): void {
    const { trace, drive, units, slideS } = this.desk;
    const { speed } = trace;
    const kmh = speed
      ? speed.kmh.map((value, index): Point => [speed.first_s + index * trace.step_s - slideS, value])
      : drive.segments.flatMap((each): Point[] => [[each.start_s, each.speed_kmh], [each.end_s, each.speed_kmh]]);
    const points = kmh.map(([timeS, value]): Point => [timeS, value === null ? null : value * units.speed_kmh.factor]);
    const range = this.scale(row, points, units.speed_kmh.unit);
    this.clipped(row, () => this.line(row, points, range, "good", 2));
  }

  private scalogram(row: Row, picture: HTMLImageElement): void {
    const { duration_s, scalogram } = this.desk.trace;
    const [fromPx, toPx] = this.view.map((timeS) => (timeS / duration_s) * picture.naturalWidth);
    if (picture.naturalWidth) this.pen.drawImage(picture, fromPx, 0, toPx - fromPx, picture.naturalHeight, LEFT_PX, row.top, this.width - LEFT_PX, row.height);
    const [low, high] = scalogram.range_hz.map(Math.log);
    for (const hz of [100, 300, 1000, 3000]) {
      const down = ((high - Math.log(hz)) / (high - low)) * row.height;
      if (down > 22 && down < row.height - 4) this.text(`${hz} Hz`, LEFT_PX - 6, row.top + down, "right", "ink-soft");
    }
  }

  private bands(name: Row["name"]): Band[] {
    const { desk } = this;
    if (name === "Groups") return desk.drive.sections.map((each) => [each.start_s, each.end_s, groupLook(each.group)]);
    if (name === "Labels") return desk.drive.labels.map((each) => [each.start_s, each.end_s, classLook(desk, each.surface)]);
    const runs: Band[] = [];
    for (const { start_s, end_s, surface } of desk.drive.segments) {
      const [last, look] = [runs.at(-1), classLook(desk, surface)];
      if (last?.[2] === look) last[1] = end_s;
      else runs.push([start_s, end_s, look]);
    }
    return runs;
  }

  private band(row: Row, [startS, endS, { name, colour }]: Band): void {
    const [from, to] = [Math.max(this.x(startS), LEFT_PX), Math.min(this.x(endS), this.width)];
    if (to <= from) return;
    this.pen.fillStyle = colour;
    this.pen.fillRect(from, row.top, Math.max(to - from - 1, 1), row.height);
    const widthPx = this.pen.measureText(name).width + 8;
    if (widthPx + 8 > to - from) return;
    this.pen.fillStyle = "#ffffffd9";
    this.pen.fillRect(from + 4, row.top + 3, widthPx, row.height - 6);
    this.text(name, from + 8, row.top + row.height / 2 + 1, "left", "ink");
  }

  private hatch(row: Row, startS: number, endS: number): void {
    this.pen.fillStyle = `${token("marking")}88`;
    const to = Math.min(this.x(endS), this.width);
    for (let x = Math.ceil(Math.max(this.x(startS), 0) / 4) * 4; x < to; x += 4) this.pen.fillRect(x, row.top, 2, row.height);
  }

  /** Writes the ends of a range that holds all but the wildest values. */
  private scale(row: Row, points: Point[], unit: string): Span {
    const values = Float64Array.from(points.flatMap(([, value]) => value ?? [])).sort();
    const range: Span = [Math.floor(values[Math.floor(values.length / 100)] - 1), Math.ceil(values[values.length - 1] + 1)];
    this.text(unit, 0, row.top + 25, "left", "ink-soft");
    if (!values.length) return [0, 1];
    this.text(String(range[1]), LEFT_PX - 6, row.top + 7, "right", "ink-soft");
    this.text(String(range[0]), LEFT_PX - 6, row.top + row.height - 6, "right", "ink-soft");
    return range;
  }

  private line(row: Row, points: Point[], [low, high]: Span, colour: string, widthPx: number): void {
    const path = new Path2D();
    points.forEach(([timeS, value], index) => {
      if (value === null) return;
      const y = row.top + ((high - value) / (high - low)) * row.height;
      path[points[index - 1]?.[1] == null ? "moveTo" : "lineTo"](this.x(timeS), y);
    });
    [this.pen.strokeStyle, this.pen.lineWidth, this.pen.lineJoin] = [token(colour), widthPx, "round"];
    this.pen.stroke(path);
  }

  private axis(): void {
    const [fromS, toS] = this.view;
    const leastS = ((toS - fromS) * TICK_GAP_PX) / (this.width - LEFT_PX);
    const stepS = TICK_STEPS_S.find((each) => each >= leastS) ?? leastS;
    const y = heightOf(this.rows) - 8;
    this.text("Time", 0, y, "left", "ink");
    for (let timeS = Math.ceil(fromS / stepS) * stepS; this.x(timeS) < this.width - 16; timeS += stepS) {
      this.text(clock(timeS), this.x(timeS), y, "center", "ink-soft");
    }
  }

  private text(words: string, x: number, y: number, align: CanvasTextAlign, colour: string): void {
    [this.pen.textAlign, this.pen.fillStyle] = [align, token(colour)];
    this.pen.fillText(words, x, y);
  }

  private clipped({ top, height }: Omit<Row, "name">, paint: () => void): void {
    const area = new Path2D();
    area.rect(LEFT_PX, top, this.width - LEFT_PX, height);
    this.pen.save();
    this.pen.clip(area);
    paint();
    this.pen.restore();
  }
}
