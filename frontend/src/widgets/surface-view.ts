import type { Data, Layout } from "plotly.js";

import { getJson } from "../lib/api";
import { type Look, drawing, plotIn, titled } from "../lib/evidence/along";
import { axis, draw, SERIES_COLOURS } from "../lib/plot";

const COLOUR_BAR_PX = 90;

interface Surface {
  x_mm: number[];
  y_mm: number[];
  z_mm: (number | null)[][];
  histogram: { height_mm: number[]; share_pct: number[] };
}

/** A scan in 3D, in its true proportions unless its heights are exaggerated by choice. */
export default function surfaceView(root: HTMLElement): Promise<() => void> {
  const look: Look = JSON.parse(root.dataset.look!);
  return drawing(root, "3d", async () => {
    const surface = await getJson<Surface>(root.dataset.surface!);
    const choice = root.querySelector<HTMLSelectElement>("[data-exaggeration]")!;
    const target = plotIn(root, "surface");
    const relief = [reliefOf(surface, look)];
    const show = () => draw(target, relief, scene(target, surface, look, +choice.value), "3d");
    choice.addEventListener("change", show);
    await drawHistogram(plotIn(root, "histogram"), surface, look);
    await show();
  });
}

function reliefOf(surface: Surface, look: Look): Data {
  const scaled = (mm: number | null) => mm && mm * look.factor;
  return {
    type: "surface",
    x: surface.x_mm.map(scaled),
    y: surface.y_mm.map(scaled),
    z: surface.z_mm.map((row) => row.map(scaled)),
    colorscale: "Cividis",
    colorbar: { title: { text: titled("Height", look.unit), side: "right" }, thickness: 10, len: 0.7 },
    lighting: { ambient: 0.65, diffuse: 0.7, specular: 0.05, roughness: 0.8 },
    contours: { x: { highlight: false }, y: { highlight: false }, z: { highlight: false } },
    hovertemplate: `Height %{z:.${look.decimals}f} ${look.unit}<extra></extra>`,
  } as Data;
}

function scene(target: HTMLElement, surface: Surface, look: Look, times: number): Partial<Layout> {
  const heights = surface.z_mm.flat().filter((mm) => mm !== null);
  const ranges = [surface.x_mm, surface.y_mm, heights].map((values) => [
    values.reduce((a, b) => Math.min(a, b)),
    values.reduce((a, b) => Math.max(a, b)),
  ]);
  const [x, y, z] = ranges.map(([low, high]) => high - low);
  // The longest that fits the frame when the surface is turned corner to corner.
  const scale = Math.min(2.2, (1.3 * (target.clientWidth - COLOUR_BAR_PX)) / target.clientHeight) / Math.hypot(x, y);
  const [xaxis, yaxis, zaxis] = ["x", "y", ""].map((name, index) => ({
    title: { text: name && titled(name, look.unit) },
    range: ranges[index].map((mm) => mm * look.factor),
    showspikes: false,
    showticklabels: name !== "",
    nticks: name ? 6 : 2,
  }));
  return {
    uirevision: "kept",
    margin: { l: 0, r: 0, t: 0, b: 0 },
    scene: {
      xaxis,
      yaxis,
      zaxis,
      aspectmode: "manual",
      aspectratio: { x: x * scale, y: y * scale, z: z * scale * times },
      camera: { eye: { x: -0.6, y: -1.5, z: 1.2 }, center: { x: -0.08, y: 0, z: -0.15 } },
    },
  };
}

function drawHistogram(target: HTMLElement, { histogram }: Surface, look: Look) {
  const shares: Data = {
    x: histogram.height_mm.map((mm) => mm * look.factor),
    y: histogram.share_pct,
    mode: "lines",
    fill: "tozeroy",
    line: { shape: "hvh", width: 1, color: SERIES_COLOURS[0] },
    hovertemplate: `%{y:.1f} % at %{x:.${look.decimals}f} ${look.unit}<extra></extra>`,
  };
  const axes = { xaxis: axis(titled("Height", look.unit)), yaxis: axis("Share of area (%)") };
  return draw(target, [shares], axes, "3d");
}
