/** Each stone as a button: its photo beside its overlay, and its figures. */

import { element } from "../dom";
import type { Overlay } from "./overlay";
import { whyLeftOut } from "./panels";
import { percent, type Stone } from "./review";

const SIDE_PX = 128;
const MARGIN = 1.08;

export function showGallery(gallery: HTMLElement, stones: Stone[], photo: ImageBitmap, overlay: Overlay): void {
  const focused = gallery.querySelector<HTMLElement>(":focus")?.dataset.stone;
  gallery.replaceChildren(...stones.map((stone) => card(stone, photo, overlay)));
  gallery.querySelector<HTMLElement>(`[data-stone="${focused}"]`)?.focus({ preventScroll: true });
}

export function markChosen(gallery: HTMLElement, chosen: Set<number>): void {
  for (const button of gallery.querySelectorAll("button")) {
    button.ariaPressed = String(chosen.has(Number(button.dataset.stone)));
  }
}

function card(stone: Stone, photo: ImageBitmap, overlay: Overlay): HTMLElement {
  const grade = stone.grade === null ? "" : ` · grade ${stone.grade}${stone.reason && " ✎"}`;
  const words = stone.counted ? percent(stone.coverage_pct) + grade : whyLeftOut(stone);
  const attributes = { type: "button", "data-stone": String(stone.id), "aria-label": `Stone ${stone.id}: ${words}` };
  const caption = element("span", {}, element("strong", {}, String(stone.id)), " ", words);
  const button = element("button", attributes, picture(stone, photo, overlay), caption);
  button.classList.toggle("left-out", !stone.counted);
  return button;
}

function picture(stone: Stone, photo: ImageBitmap, overlay: Overlay): HTMLCanvasElement {
  const canvas = element("canvas", { width: String(2 * SIDE_PX), height: String(SIDE_PX) });
  const side = MARGIN * Math.max(stone.width_px, stone.height_px);
  const box = [stone.left_px + (stone.width_px - side) / 2, stone.top_px + (stone.height_px - side) / 2, side, side] as const;
  const pen = canvas.getContext("2d")!;
  for (const left of [0, SIDE_PX]) pen.drawImage(photo, ...box, left, 0, SIDE_PX, SIDE_PX);
  pen.drawImage(overlay.tinted, ...box, SIDE_PX, 0, SIDE_PX, SIDE_PX);
  return canvas;
}
