/** Whether a photo will do, judged on the spot by how far the frame's black squares' edges spread. */

// The analysis leaves out a photo whose edges are spread by more, or that has under 3 px to the mm.
const MOST_BLUR_MM = 0.3;
const FEWEST_PIXELS = 1000;
// What the long side of a phone's picture spans from 25 to 30 cm up.
const SPAN_MM = 330;
const JUDGED_PIXELS = 1600;
const LINE_STEP = 4;
const FEWEST_EDGES = 100;
const LEAST_CONTRAST = 60;
// An edge that is perfectly sharp still shows this much, since it falls within a pixel.
const PIXEL_SPREAD = 0.45;

/** Why to take it again, if there is a reason. */
export async function doubtAbout(photo: Blob): Promise<string | undefined> {
  const bitmap = await createImageBitmap(photo);
  const longSide = Math.max(bitmap.width, bitmap.height);
  const picture = shrunk(bitmap, Math.min(1, JUDGED_PIXELS / longSide));
  if (longSide < FEWEST_PIXELS) return "This camera gives too few pixels. Use the camera app instead.";
  const spreadPx = edgeSpreadPx(picture);
  if (spreadPx === undefined) return "The frame's black squares cannot be made out. Get them all in the picture, in focus.";
  const blurMm = (spreadPx * SPAN_MM) / Math.max(picture.width, picture.height);
  return blurMm > MOST_BLUR_MM ? "This photo is blurred. Hold the phone still, and let it focus." : undefined;
}

function shrunk(bitmap: ImageBitmap, scale: number): ImageData {
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.round(side * scale));
  const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true })!;
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

/** σ of the edges from ink to paper, across or down, whichever is worse, as shake blurs one way. */
function edgeSpreadPx({ data, width, height }: ImageData): number | undefined {
  const lines = (count: number, length: number, index: (line: number, at: number) => number) =>
    Array.from({ length: Math.floor(count / LINE_STEP) }, (_, line) => new Uint8Array(length).map((_, at) => data[4 * index(line * LINE_STEP, at) + 1]));
  const rows = lines(height, width, (y, x) => y * width + x);
  const columns = lines(width, height, (x, y) => y * width + x);
  const levels = Uint8Array.from(rows.flatMap((row) => [...row.filter((_, at) => at % LINE_STEP === 0)])).sort();
  const contrast = levels[Math.floor(0.97 * levels.length)] - levels[Math.floor(0.01 * levels.length)];
  const found = [rows, columns].map((way) => Float32Array.from(way.flatMap((line) => spreadsAlong(line, 0.65 * contrast))).sort());
  if (contrast < LEAST_CONTRAST || found.some((spreads) => spreads.length < FEWEST_EDGES)) return undefined;
  const spread = Math.max(...found.map((spreads) => spreads[spreads.length >> 1]));
  return Math.sqrt(Math.max(0, spread ** 2 - PIXEL_SPREAD ** 2));
}

/** A blurred step of height h is steepest at h / (σ √2π). */
function spreadsAlong(line: Uint8Array, leastHeight: number): number[] {
  const spreads: number[] = [];
  let [rise, steepest] = [0, 0];
  for (let at = 1; at < line.length; at++) {
    const step = line[at] - line[at - 1];
    if (step * rise < 0 || step === 0) {
      if (Math.abs(rise) >= leastHeight) spreads.push(Math.abs(rise) / steepest / Math.sqrt(2 * Math.PI));
      [rise, steepest] = [0, 0];
    }
    rise += step;
    steepest = Math.max(steepest, Math.abs(step));
  }
  return spreads;
}
