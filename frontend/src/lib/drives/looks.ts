/** The names and colours of a drive's levels, groups and classes. */

import { clock, grouped } from "../numbers";
import { swatch } from "../swatch";
import { type Desk, middleS, type Segment } from "./desk";

export interface Look {
  name: string;
  colour: string;
}

export type Colouring = "noise" | "group" | "label" | "surface";

// Paler than the classes' colours, so that a group is never taken for a class.
const GROUP_COLOURS = ["#77aadd", "#ee8866", "#44bb99", "#eedd88", "#ffaabb", "#99ddff", "#bbcc33", "#c4a3dd"];
const NOISE_COLOURS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"];
const UNKNOWN: Look = { name: "Unknown", colour: "#9aa3ad" };
const UNLABELLED: Look = { name: "Not labelled", colour: "#d3d8de" };
const NOT_COUNTED: Look = { name: "Not counted", colour: "#ffffff" };

export function groupLook(group: number): Look {
  return { name: `Group ${group}`, colour: GROUP_COLOURS[(group - 1) % GROUP_COLOURS.length] };
}

export function classLook(desk: Desk, id: number | null): Look {
  return desk.classes.find((each) => each.id === id) ?? UNKNOWN;
}

export function looksBy(desk: Desk, colouring: Colouring): (segment: Segment) => Look {
  if (colouring === "noise") return noiseLooks(desk);
  if (colouring === "group") return ({ group }) => groupLook(group);
  if (colouring === "surface") return ({ surface, flags }) => (flags.length ? NOT_COUNTED : classLook(desk, surface));
  return (segment) => {
    const label = desk.labelAt(middleS(segment));
    return label ? classLook(desk, label.surface) : UNLABELLED;
  };
}

/** Once each, with levels from the quietest up. */
export function legendOf(desk: Desk, colouring: Colouring): Look[] {
  const lookOf = looksBy(desk, colouring);
  const looks = [...new Map(desk.drive.segments.map(lookOf).map((look) => [look.name, look])).values()];
  return colouring === "noise" ? looks.sort((a, b) => NOISE_COLOURS.indexOf(a.colour) - NOISE_COLOURS.indexOf(b.colour)) : looks;
}

function noiseLooks({ drive }: Desk): (segment: Segment) => Look {
  const levels = drive.segments.flatMap(({ corrected }) => corrected ?? []);
  const lowest = Math.floor(Math.min(...levels));
  const step = Math.floor((Math.max(...levels) - lowest) / NOISE_COLOURS.length) + 1;
  return ({ corrected }) => {
    if (corrected === null) return NOT_COUNTED;
    const band = Math.floor((corrected - lowest) / step);
    return { name: `${lowest + band * step} to ${lowest + (band + 1) * step} ${drive.unit}`, colour: NOISE_COLOURS[band] };
  };
}

export function swatched({ name, colour }: Look): (Node | string)[] {
  return [swatch(colour), name];
}

export function levelText({ drive }: Desk, level: number | null): string {
  return level === null ? "" : `${level.toFixed(1)} ${drive.unit}`;
}

export function inUnits({ units }: Desk, key: keyof Desk["units"], value: number): string {
  return `${grouped(Math.round(value * units[key].factor))} ${units[key].unit}`;
}

export function placeOf(desk: Desk, { chainage, start_m, start_s }: Segment): string {
  return chainage || (start_m === null ? `${clock(start_s)} from the start` : `${inUnits(desk, "distance_m", start_m)} from the start`);
}
