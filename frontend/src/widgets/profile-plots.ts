import type { Data, Shape } from "plotly.js";

import { getJson } from "../lib/api";
import { element, token } from "../lib/dom";
import { type Along, type Axis, type Look, drawAlong, drawing } from "../lib/evidence/along";
import { legend, placeLabel, plotIn, plotted, steps, titled } from "../lib/evidence/along";
import { axis, draw, plain, SERIES_COLOURS } from "../lib/plot";

type Numbers = (number | null)[];

interface Buckets {
  from_m: number;
  step_m: number;
}

interface Trace {
  name: string;
  envelope: Buckets & { min_mm: Numbers; max_mm: Numbers };
  depths: Buckets & { depth_mm: Numbers };
  details: { from_m: number; along_mm: Numbers; height_mm: Numbers }[];
}

interface Profile {
  length_m: number;
  analysed_m: [number, number];
  traces: Trace[];
}

const colour = (index: number) => SERIES_COLOURS[index % SERIES_COLOURS.length];
const scaled = (values: Numbers, look: Look) => values.map((mm) => mm && mm * look.factor);

/** A laser profile's depths, its heights and a close-up, against the run's stretched chainage. */
export default function profilePlots(root: HTMLElement): Promise<() => void> {
  const look: Look = JSON.parse(root.dataset.look!);
  return drawing(root, "2d", async () => {
    const [profile, along] = await Promise.all([
      getJson<Profile>(root.dataset.profile!),
      getJson<Along>(root.dataset.along!),
    ]);
    await drawDepths(plotIn(root, "depths"), profile, along, look);
    await drawEnvelope(plotIn(root, "envelope"), profile, along.axis, look);
    await drawDetails(root, profile, along.axis, look);
  });
}

function middles(along: Axis, buckets: Buckets, values: Numbers): number[] {
  return values.map((_, index) => plotted(along, buckets.from_m + (index + 0.5) * buckets.step_m));
}

function wholeRun(profile: Profile, along: Axis) {
  const knots = [0, profile.length_m, ...along.run_m.filter((runM) => runM < profile.length_m)];
  const ends = knots.map((runM) => plotted(along, runM));
  return { range: [Math.min(...ends), Math.max(...ends)] };
}

function drawDepths(target: HTMLElement, profile: Profile, along: Along, look: Look) {
  const isAlone = profile.traces.length === 1;
  const segments = profile.traces.map(({ depths }): Data => {
    const isDense = depths.depth_mm.length > 300;
    return {
      x: middles(along.axis, depths, depths.depth_mm),
      y: scaled(depths.depth_mm, look),
      mode: "markers",
      marker: { color: isAlone ? colour(0) : token("line-strong"), size: isDense ? 3 : 6, opacity: isDense ? 0.2 : 0.4 },
      hoverinfo: isDense ? "skip" : "all",
      hovertemplate: isDense ? "" : `Depth %{y:.${look.decimals}f} ${look.unit}<extra></extra>`,
      showlegend: false,
    };
  });
  const mpd = along.series.filter((series) => series.quantity === "mpd_mm");
  const lengths = mpd.map((series, index) => steps(along.axis, series, colour(index)));
  return drawAlong(target, along.axis, [...segments, ...lengths], {
    xaxis: wholeRun(profile, along.axis),
    yaxis: { ...axis(titled("MPD", look.unit)), rangemode: "tozero" },
    ...legend(mpd.length > 1),
  });
}

/** One upright stroke for each bucket, so that a drop-out stays a gap. */
function drawEnvelope(target: HTMLElement, profile: Profile, along: Axis, look: Look) {
  const bands = profile.traces.map(({ name, envelope }, index): Data => {
    const heights = envelope.min_mm.flatMap((lowMm, bucket) => [lowMm, envelope.max_mm[bucket]]);
    return {
      x: middles(along, envelope, envelope.min_mm).flatMap((x) => [x, x]),
      y: scaled(heights, look),
      name: plain(name),
      mode: "lines",
      line: { color: colour(index), width: 1 },
      opacity: profile.traces.length > 1 ? 0.6 : 0.9,
      hovertemplate: `%{y:.${look.decimals}f} ${look.unit}<extra></extra>`,
    };
  });
  const [firstM, lastM] = profile.analysed_m;
  return drawAlong(target, along, bands, {
    xaxis: wholeRun(profile, along),
    yaxis: axis(titled("Height", look.unit)),
    shapes: [leftOut(along, 0, firstM), leftOut(along, lastM, profile.length_m)],
    ...legend(bands.length > 1),
  });
}

function leftOut(along: Axis, fromM: number, toM: number): Partial<Shape> {
  const [x0, x1] = [plotted(along, fromM), plotted(along, toM)];
  const grey = { fillcolor: token("line-strong"), opacity: 0.3, line: { width: 0 } };
  return { type: "rect", x0, x1, yref: "paper", y0: 0, y1: 1, ...grey };
}

function drawDetails(root: HTMLElement, profile: Profile, along: Axis, look: Look) {
  const choice = root.querySelector<HTMLSelectElement>("[data-detail]")!;
  for (const detail of profile.traces[0].details) {
    choice.append(element("option", {}, `From ${placeLabel(along, plotted(along, detail.from_m))}`));
  }
  choice.hidden = choice.length < 2;
  const closeUp = ({ name, details }: Trace, index: number): Data => ({
    x: scaled(details[choice.selectedIndex]?.along_mm ?? [], look),
    y: scaled(details[choice.selectedIndex]?.height_mm ?? [], look),
    name: plain(name),
    mode: "lines",
    line: { color: colour(index), width: 1.2 },
    hovertemplate: `%{y:.${look.decimals}f} ${look.unit}<extra></extra>`,
  });
  const show = () =>
    draw(plotIn(root, "detail"), profile.traces.map(closeUp), {
      xaxis: axis(titled("Distance", look.unit)),
      yaxis: axis(titled("Height", look.unit)),
    });
  choice.addEventListener("change", show);
  return show();
}
