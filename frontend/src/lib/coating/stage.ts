/** The canvas: the photo, the overlay beyond the wipe, and whatever is being drawn. */

import { token } from "../dom";
import type { Overlay } from "./overlay";
import type { Point } from "./review";

export interface Stroke {
  points: Point[];
  /** A share of the photo's width. */
  radius: number;
  colour: string;
}

const MOST_ZOOM = 16;
const MOST_NUMBERED = 150;

export const clamp = (value: number, least = 0, most = 1) => Math.min(most, Math.max(least, value));

export class Stage {
  wipe = 0;
  isNumbered = true;
  cursor?: { point: Point; radius: number };
  /** Those that the server has yet to answer, and the one under the pen. */
  readonly strokes = new Set<Stroke>();
  photo?: ImageBitmap;
  overlay?: Overlay;
  outlines?: OffscreenCanvas;
  zoom = 1;
  /** The view's top left, as shares of the photo. */
  private corner: Point = [0, 0];
  private isDue = false;

  constructor(readonly canvas: HTMLCanvasElement) {
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** Where on the canvas, from 0 to 1. */
  shareAt(event: MouseEvent): Point {
    const box = this.canvas.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }

  pointAt([x, y]: Point): Point {
    return [clamp(this.corner[0] + x / this.zoom), clamp(this.corner[1] + y / this.zoom)];
  }

  zoomBy(factor: number, around: Point = [0.5, 0.5]): void {
    const fixed = this.pointAt(around);
    this.zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    this.put(fixed, around);
  }

  /** Brings a point of the photo to a place on the canvas, as far as the photo's edges allow. */
  put(point: Point, at: Point = [0.5, 0.5]): void {
    this.corner = [0, 1].map((n) => clamp(point[n] - at[n] / this.zoom, 0, 1 - 1 / this.zoom)) as Point;
    this.draw();
  }

  reveal(point: Point): void {
    const isInView = [0, 1].every((n) => Math.abs((point[n] - this.corner[n]) * this.zoom - 0.5) < 0.45);
    if (!isInView) this.put(point);
  }

  draw(): void {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      if (this.photo && this.overlay) this.paint(this.photo, this.overlay);
    });
  }

  private paint(photo: ImageBitmap, overlay: Overlay): void {
    const { canvas } = this;
    canvas.style.setProperty("--shape", String(photo.width / photo.height));
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round((canvas.width * photo.height) / photo.width);
    const pen = canvas.getContext("2d")!;
    const scale = (this.zoom * canvas.width) / photo.width;
    const [left, top] = [-this.corner[0] * photo.width * scale, -this.corner[1] * photo.height * scale];
    const whole = [left, top, photo.width * scale, photo.height * scale] as const;
    const placed = ([x, y]: Point): Point => [left + x * whole[2], top + y * whole[3]];
    pen.imageSmoothingQuality = "high";
    pen.drawImage(photo, ...whole);
    pen.save();
    pen.rect(this.wipe * canvas.width, 0, canvas.width, canvas.height);
    pen.clip();
    pen.drawImage(overlay.tinted, ...whole);
    if (this.isNumbered && overlay.centres.size <= MOST_NUMBERED * this.zoom ** 2) {
      for (const [id, [x, y]] of overlay.centres) label(pen, String(id), left + x * scale, top + y * scale);
    }
    pen.restore();
    if (this.outlines) pen.drawImage(this.outlines, ...whole);
    for (const { points, radius, colour } of this.strokes) line(pen, points.map(placed), 2 * radius * whole[2], colour);
    if (this.wipe > 0 && this.wipe < 1) handle(pen, this.wipe * canvas.width, canvas.height);
    if (this.cursor) ring(pen, placed(this.cursor.point), this.cursor.radius * whole[2]);
  }
}

type Pen = CanvasRenderingContext2D;

function label(pen: Pen, text: string, x: number, y: number): void {
  pen.font = `600 ${12 * devicePixelRatio}px ${token("font")}`;
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(pen, { lineWidth: 3 * devicePixelRatio, strokeStyle: "#000", fillStyle: "#fff" });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function line(pen: Pen, points: Point[], width: number, colour: string): void {
  const lineWidth = Math.max(width, 2 * devicePixelRatio);
  Object.assign(pen, { lineWidth, strokeStyle: colour, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  pen.moveTo(points[0][0] - 0.01, points[0][1]);
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

function handle(pen: Pen, x: number, height: number): void {
  line(pen, [[x, 0], [x, height]], 0, "#fff");
  line(pen, [[x, height / 2]], 26 * devicePixelRatio, token("asphalt"));
  label(pen, "‹ ›", x, height / 2);
}

function ring(pen: Pen, [x, y]: Point, radius: number): void {
  for (const [colour, width] of [["#000", 3], ["#fff", 1.5]] as const) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width * devicePixelRatio });
    pen.beginPath();
    pen.arc(x, y, Math.max(radius, 3 * devicePixelRatio), 0, 2 * Math.PI);
    pen.stroke();
  }
}
