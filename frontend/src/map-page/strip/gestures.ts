/** Wheel, drag, pinch and keys on the strip chart, in the canvas's own pixels. */

export interface Gestures {
  /** A factor above 1 zooms in. With no `x`, about the cursor or the middle. */
  zoom(factor: number, x?: number): void;
  slide(px: number): void;
  point(x: number, y: number): void;
  leave(): void;
  /** Moves the cursor to the next value, and across to the next track. */
  step(along: number, across: number): void;
  pick(): void;
  reset(): void;
}

const DRAG_FROM_PX = 5;
const WHEEL_PX_TO_DOUBLE = 350;
const WHEEL_LINE_PX = 33;
const KEY_SLIDE_PX = 120;

export function listenForGestures(canvas: HTMLCanvasElement, gestures: Gestures): void {
  listenForPointers(canvas, gestures);
  listenForKeys(canvas, gestures);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const px = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) gestures.slide(-event.deltaX * px);
    // A touchpad's pinch arrives as a small wheel turn with Control held.
    else gestures.zoom(2 ** ((-event.deltaY * px * (event.ctrlKey ? 4 : 1)) / WHEEL_PX_TO_DOUBLE), event.offsetX);
  });
}

function listenForPointers(canvas: HTMLCanvasElement, gestures: Gestures): void {
  const held = new Map<number, number>();
  let isDragging = false;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    isDragging = held.size > 0;
    held.set(event.pointerId, event.offsetX);
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
    const before = held.get(pointerId);
    if (before === undefined) return gestures.point(offsetX, offsetY);
    isDragging ||= Math.abs(offsetX - before) >= DRAG_FROM_PX;
    if (!isDragging) return;
    held.set(pointerId, offsetX);
    const other = [...held].find(([id]) => id !== pointerId)?.[1];
    if (other === undefined) gestures.slide(offsetX - before);
    else gestures.zoom(Math.max(Math.abs(offsetX - other), 20) / Math.max(Math.abs(before - other), 20), other);
  });
  canvas.addEventListener("pointerup", (event) => held.delete(event.pointerId));
  canvas.addEventListener("pointercancel", (event) => held.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => gestures.leave());
  canvas.addEventListener("click", (event) => {
    if (isDragging) return;
    gestures.point(event.offsetX, event.offsetY);
    gestures.pick();
  });
}

function listenForKeys(canvas: HTMLCanvasElement, gestures: Gestures): void {
  const sideways = (way: number) => (event: KeyboardEvent) => (event.shiftKey ? gestures.slide(-way * KEY_SLIDE_PX) : gestures.step(way, 0));
  const actions: Record<string, (event: KeyboardEvent) => void> = {
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    ArrowUp: () => gestures.step(0, -1),
    ArrowDown: () => gestures.step(0, 1),
    "+": () => gestures.zoom(2),
    "=": () => gestures.zoom(2),
    "-": () => gestures.zoom(0.5),
    Home: () => gestures.reset(),
    Enter: () => gestures.pick(),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
  canvas.addEventListener("blur", () => gestures.leave());
}
