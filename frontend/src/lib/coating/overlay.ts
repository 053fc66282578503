/** A packed map from the server, and the coloured overlay that is made from it. */

import type { Point } from "./review";

export type Colours = Map<number, number[]>;

const TINT = 150;
const HATCH_PX = 10;
const [WHITE, GREY] = [[255, 255, 255, 230], [150, 150, 150, 220]];

export async function loadPicture(address: string): Promise<ImageBitmap> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return createImageBitmap(await response.blob(), { colorSpaceConversion: "none" });
}

export class Overlay {
  readonly width: number;
  readonly height: number;
  readonly tinted: OffscreenCanvas;
  readonly films = new Set<number>();
  /** The middle of each stone, in pixels. */
  readonly centres = new Map<number, Point>();
  private readonly ids: Uint16Array;

  constructor(packed: ImageBitmap, colours: Colours, leftOut: number[]) {
    [this.width, this.height] = [packed.width, packed.height];
    this.tinted = new OffscreenCanvas(this.width, this.height);
    const pen = this.tinted.getContext("2d", { willReadFrequently: true })!;
    pen.drawImage(packed, 0, 0);
    const image = pen.getImageData(0, 0, this.width, this.height);
    this.ids = new Uint16Array(this.width * this.height);
    for (let at = 0; at < this.ids.length; at++) this.ids[at] = image.data[4 * at + 1] * 256 + image.data[4 * at + 2];
    this.tint(image.data, colours, new Set(leftOut));
    pen.putImageData(image, 0, 0);
  }

  stoneAt([x, y]: Point): number {
    const [column, row] = [Math.min(x * this.width, this.width - 1), Math.min(y * this.height, this.height - 1)];
    return this.ids[Math.floor(row) * this.width + Math.floor(column)];
  }

  outlinesOf(stones: Set<number>): OffscreenCanvas {
    const canvas = new OffscreenCanvas(this.width, this.height);
    const pen = canvas.getContext("2d")!;
    const edge: number[] = [];
    for (let at = 0; at < this.ids.length; at++) if (this.ids[at] && this.isEdge(at) && stones.has(this.ids[at])) edge.push(at);
    for (const [colour, reach] of [["#000", this.width / 260], ["#fff", this.width / 520]] as const) {
      pen.fillStyle = colour;
      for (const at of edge) pen.fillRect((at % this.width) - reach, Math.floor(at / this.width) - reach, 2 * reach, 2 * reach);
    }
    return canvas;
  }

  private isEdge(at: number): boolean {
    const { ids, width } = this;
    const id = ids[at];
    return ids[at - 1] !== id || ids[at + 1] !== id || ids[at - width] !== id || ids[at + width] !== id;
  }

  private tint(levels: Uint8ClampedArray, colours: Colours, leftOut: Set<number>): void {
    const sums = new Map<number, number[]>();
    const tints = new Map([...colours].map(([film, rgb]) => [film, [...rgb, TINT]]));
    for (let at = 0; at < this.ids.length; at++) {
      const [id, film] = [this.ids[at], levels[4 * at]];
      levels[4 * at + 3] = 0;
      if (!id) continue;
      const [x, y] = [at % this.width, Math.floor(at / this.width)];
      const sum = sums.get(id) ?? sums.set(id, [0, 0, 0]).get(id)!;
      [sum[0], sum[1], sum[2]] = [sum[0] + x, sum[1] + y, sum[2] + 1];
      this.films.add(film);
      const inside = leftOut.has(id) ? (x + y) % HATCH_PX < 3 && GREY : tints.get(film);
      const colour = this.isEdge(at) ? WHITE : inside;
      if (colour) levels.set(colour, 4 * at);
    }
    for (const [id, [x, y, area]] of sums) this.centres.set(id, [x / area, y / area]);
  }
}
