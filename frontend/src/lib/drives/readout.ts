/** What is under the cursor in words, and the table of sections. */

import { badge, element, type Parts } from "../dom";
import { at, type Desk, middleS, type Section, type Segment } from "./desk";
import { clock } from "../numbers";
import { classLook, groupLook, inUnits, levelText, placeOf, swatched } from "./looks";

type Content = (Node | string)[];

function basisAfter(basis: string): Content {
  return [" ", badge(basis)];
}

export function showReadout(part: Parts, desk: Desk): void {
  desk.watch(["cursor", "labels"], () => {
    const facts = Object.entries(factsOf(desk, desk.segment)).filter(([, content]) => content.length);
    part("place").textContent = placeOf(desk, desk.segment);
    part("readout").replaceChildren(...facts.flatMap(([name, content]) => [element("dt", {}, name), element("dd", {}, ...content)]));
  });
}

function factsOf(desk: Desk, segment: Segment): Record<string, Content> {
  const { corrected, laeq, speed_kmh, flags } = segment;
  const label = desk.labelAt(desk.cursorS);
  const speed = speed_kmh === null ? "" : ` at ${inUnits(desk, "speed_kmh", speed_kmh)}`;
  return {
    Noise: corrected === null ? [] : [levelText(desk, corrected), ...basisAfter("measured")],
    "Not counted": flags.map((flag) => `${desk.drive.flag_meanings[flag]} `),
    "As driven": laeq === null ? [] : [`${levelText(desk, laeq)}${speed}, ${clock(desk.cursorS)} from the start`],
    [`Section ${segment.section}`]: swatched(groupLook(segment.group)),
    Label: label ? swatched(classLook(desk, label.surface)) : [],
    Surface: surfaceOf(desk, segment),
    "Typical friction": frictionOf(desk, label?.surface ?? (flags.length ? null : segment.surface)),
  };
}

function surfaceOf(desk: Desk, { surface, tyre, unknown_reason }: Segment): Content {
  if (surface === null) return [];
  const name = swatched(classLook(desk, surface));
  if (unknown_reason) return [...name, `. ${desk.drive.unknown_reasons[unknown_reason]}`];
  return [...name, tyre ? `, ${tyre}` : "", ...basisAfter(desk.drive.surface_basis)];
}

function frictionOf(desk: Desk, id: number | null): Content {
  const surface = desk.classes.find((each) => each.id === id);
  const ends = new Set([surface?.friction_low, surface?.friction_high].flatMap((end) => end?.toFixed(2) ?? []));
  return ends.size ? [[...ends].join(" to "), ...basisAfter("indicative")] : [];
}

export function showSections(body: HTMLElement, desk: Desk): void {
  const mark = () => [...body.children].forEach((row, index) => (row.ariaCurrent = desk.drive.sections[index] === desk.section ? "true" : null));
  desk.watch(["labels"], () => {
    body.replaceChildren(...desk.drive.sections.map((section) => rowOf(desk, section)));
    mark();
  });
  desk.watch(["choice"], mark);
}

function rowOf(desk: Desk, section: Section): HTMLElement {
  const { segments, labels, surface_basis } = desk.drive;
  const [first, last] = [section.start_s, section.end_s].map((timeS) => at(segments, timeS) ?? segments[0]);
  const lengthM = drivenM(last, section.end_s) - drivenM(first, section.start_s);
  const button = element("button", { type: "button", class: "button small" }, `Section ${section.section}`);
  button.addEventListener("click", () => desk.pick(middleS(section)));
  const over = labels.filter((label) => Math.min(label.end_s, section.end_s) - Math.max(label.start_s, section.start_s) > 0.5);
  const cell = (content: Content, kind = "") => element("td", { class: kind }, ...content);
  return element(
    "tr",
    {},
    cell([button]),
    cell([placeOf(desk, at(segments, section.start_s + (first.end_s - first.start_s) / 2) ?? first)]),
    cell([Number.isNaN(lengthM) ? `${Math.round(section.end_s - section.start_s)} s` : inUnits(desk, "distance_m", lengthM)], "number"),
    cell(swatched(groupLook(section.group))),
    cell([levelText(desk, section.corrected)], "number"),
    cell([...new Set(over.map(({ surface }) => surface))].flatMap((id) => [...swatched(classLook(desk, id)), " "])),
    ...(surface_basis ? [cell(section.surface === null ? [] : swatched(classLook(desk, section.surface)))] : []),
  );
}

function drivenM({ start_s, end_s, start_m, end_m }: Segment, timeS: number): number {
  return start_m === null || end_m === null ? NaN : start_m + ((end_m - start_m) * (timeS - start_s)) / (end_s - start_s);
}
