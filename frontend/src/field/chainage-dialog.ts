/** Typing a chainage, where there is no GPS or a tape is better. */

import { partsOf } from "../lib/dom";
import type { Road } from "../lib/map/road";
import { offer, say } from "./controls";
import { choice, spotAtChainage, spotHere } from "./here";
import { kit, phone, roadOf, tell } from "./phone";
import { length, lengthUnit, numberIn } from "./words";

const part = partsOf(document.body);
const dialog = part<HTMLDialogElement>("typing");
const [site, side, which] = ["site", "side", "which"].map((name) => part<HTMLSelectElement>(name));
const [station, offset] = ["station", "offset"].map((name) => part<HTMLInputElement>(name));

export function startChainageDialog(): void {
  part("type-chainage").addEventListener("click", open);
  part("cancel-typing").addEventListener("click", () => dialog.close());
  for (const control of [site, station]) control.addEventListener("input", askWhich);
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    const fault = take();
    say(part("typing-fault"), fault ?? "");
    if (!fault) dialog.close();
    tell("change");
  });
}

function open(): void {
  offer(site, phone.roads.map((road) => [road.id, road.name]), String(spotHere()?.site ?? site.value));
  site.parentElement!.hidden = phone.roads.length < 2;
  say(part("offset-label"), `Offset (${lengthUnit().symbol})`);
  say(part("typing-fault"), "");
  askWhich();
  dialog.showModal();
  station.select();
}

/** Two, where a station equation makes the typed chainage occur twice. */
function distancesOn(road: Road): number[] {
  const found = [0, road.lengthM].flatMap((nearM) => road.stations.distanceOf(station.value, nearM) ?? []);
  return [...new Set(found.map((distanceM) => Math.min(Math.max(distanceM, 0), road.lengthM)))];
}

function askWhich(): void {
  const distances = distancesOn(roadOf(Number(site.value))!);
  which.parentElement!.hidden = distances.length < 2;
  offer(which, [["", "Choose"], ["0", "Before the equation"], ["1", "After the equation"]], "");
}

/** Gives the fault, if there is one. */
function take(): string | undefined {
  const road = roadOf(Number(site.value))!;
  const [distances, across] = [distancesOn(road), numberIn(offset.value)];
  if (/^[^+]*\d,\d{3}\s*$/.test(station.value)) return "Leave the comma out, or use a point for decimals.";
  if (!distances.length) return `Type a chainage on ${road.name}, from ${road.stations.label(0)} to ${road.stations.label(road.lengthM)}.`;
  if (distances.length > 1 && !which.value) return "That chainage occurs twice. Say which is meant.";
  const offsetM = across === undefined ? undefined : across * lengthUnit().metres;
  if (offsetM !== undefined && !(offsetM >= 0 && offsetM <= kit().rules.on_site_m)) {
    return `Type an offset from 0 to ${length(kit().rules.on_site_m)}, and choose its side.`;
  }
  if (offsetM && !side.value) return "Choose the side, looking up-chainage.";
  choice.spot = spotAtChainage(road, distances[Number(which.value)], offsetM && offsetM * Number(side.value));
  return undefined;
}
