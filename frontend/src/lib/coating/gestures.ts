/** Pointer and keyboard on the stage. Whatever can be dragged can be done with the keys. */

import type { Point } from "./review";
import { clamp, type Stage, type Stroke } from "./stage";

export interface Hands {
  /** The pen of the tool in hand, and none for Select. */
  pen(): Omit<Stroke, "points"> | undefined;
  onStroke(stroke: Stroke): void;
  onPick(point: Point, isAdding: boolean): void;
  onWipe(share: number): void;
}

const GRIP_PX = 14;
const CLICK_PX = 5;
const MOST_POINTS = 2000;
const [STEP, LONG_STEP] = [0.005, 0.04];
const ARROWS: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS: Record<string, number> = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

export class Gestures {
  private stroke?: Stroke;
  private drag?: { kind: "wipe" | "pan"; point: Point; from: Point; hasMoved: boolean };
  private point: Point = [0.5, 0.5];

  constructor(
    private readonly stage: Stage,
    private readonly hands: Hands,
  ) {
    const { canvas } = stage;
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.release(event));
    canvas.addEventListener("pointercancel", () => this.giveUp());
    canvas.addEventListener("pointerleave", () => this.hideCursor());
    canvas.addEventListener("blur", () => this.giveUp());
    canvas.addEventListener("keydown", (event) => this.type(event) && event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  private press(event: PointerEvent): void {
    if (event.button > 1 || !event.isPrimary) return;
    this.stage.canvas.setPointerCapture(event.pointerId);
    const point = (this.point = this.stage.pointAt(this.stage.shareAt(event)));
    if (event.button === 0 && this.hands.pen()) return this.putPenDown();
    const kind = this.isOnWipe(event) ? "wipe" : "pan";
    this.drag = { kind, point, from: [event.clientX, event.clientY], hasMoved: false };
  }

  private move(event: PointerEvent): void {
    const { stage, drag } = this;
    const share = stage.shareAt(event);
    if (!drag) {
      const isSelecting = !this.hands.pen();
      stage.canvas.style.cursor = isSelecting ? (this.isOnWipe(event) ? "ew-resize" : "pointer") : "crosshair";
      return isSelecting ? undefined : this.goTo(stage.pointAt(share));
    }
    drag.hasMoved ||= Math.hypot(event.clientX - drag.from[0], event.clientY - drag.from[1]) > CLICK_PX;
    if (!drag.hasMoved) return;
    if (drag.kind === "wipe") this.hands.onWipe(clamp(share[0]));
    else stage.put(drag.point, share);
  }

  private release(event: PointerEvent): void {
    if (this.drag && !this.drag.hasMoved) this.hands.onPick(this.drag.point, event.shiftKey);
    this.drag = undefined;
    this.liftPen();
  }

  private type(event: KeyboardEvent): boolean {
    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    const [way, factor] = [ARROWS[event.key], ZOOMS[event.key]];
    if (way) {
      const step = (event.shiftKey ? LONG_STEP : STEP) / this.stage.zoom;
      this.goTo([clamp(this.point[0] + way[0] * step), clamp(this.point[1] + way[1] * step)]);
    } else if (factor) this.stage.zoomBy(factor);
    else if (event.key === "Escape") this.giveUp();
    else if (event.key !== " " && event.key !== "Enter") return false;
    else if (this.stroke) this.liftPen();
    else if (this.hands.pen()) this.putPenDown();
    else this.hands.onPick(this.point, event.shiftKey);
    this.stage.reveal(this.point);
    return true;
  }

  private turnWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.stage.zoomBy(Math.exp(-clamp(event.deltaY, -40, 40) / 150), this.stage.shareAt(event));
  }

  private isOnWipe(event: PointerEvent): boolean {
    return Math.abs(this.stage.shareAt(event)[0] - this.stage.wipe) * this.stage.canvas.clientWidth < GRIP_PX;
  }

  private goTo(point: Point): void {
    this.point = point;
    this.stage.cursor = { point, radius: this.hands.pen()?.radius ?? 0 };
    if (this.stroke?.points.push(point) === MOST_POINTS) this.liftPen();
    this.stage.draw();
  }

  private putPenDown(): void {
    this.stroke = { ...this.hands.pen()!, points: [this.point] };
    this.stage.strokes.add(this.stroke);
    this.stage.draw();
  }

  private liftPen(): void {
    if (this.stroke) this.hands.onStroke(this.stroke);
    this.stroke = undefined;
  }

  private giveUp(): void {
    if (this.stroke) this.stage.strokes.delete(this.stroke);
    this.stroke = this.drag = undefined;
    this.hideCursor();
  }

  private hideCursor(): void {
    this.stage.cursor = undefined;
    this.stage.draw();
  }
}
