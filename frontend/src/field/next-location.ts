/** The way to the nearest test location that has no test yet, or to one that is chosen. */

import { partsOf } from "../lib/dom";
import { type Choices, offer, say } from "./controls";
import { choice, isInReach, spotAtTarget, spotHere, usableFix } from "./here";
import { stepTo } from "./locating";
import { kit, phone, roadOf, tell } from "./phone";
import type { Target } from "./types";
import { laneName, length, offset } from "./words";

const COMPASS = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
const part = partsOf(document.body);
const picker = part<HTMLSelectElement>("target");
const byName = new Intl.Collator("en", { numeric: true });
let shown: Target | undefined;

export function startNextLocation(): void {
  picker.addEventListener("change", () => tell("change"));
  part("arrive").addEventListener("click", () => {
    choice.spot = spotAtTarget(shown!);
    picker.value = "";
    tell("change");
  });
}

export function drawNextLocation(): void {
  const tested = new Set([...phone.desk!.tested, ...phone.entries.map((entry) => entry.spot?.target)]);
  const targets = kit().targets.toSorted((one, other) => byName.compare(one.name, other.name));
  const named: Choices = targets.map(({ id, name }) => [id, tested.has(id) ? `${name} (tested)` : name]);
  offer(picker, [["", "The nearest not tested"], ...named]);
  const untested = targets.filter(({ id }) => !tested.has(id) && id !== choice.spot?.target);
  shown = targets.find(({ id }) => id === picker.value) ?? nearest(untested);
  part("next").hidden = targets.length === 0;
  say(part("next-name"), shown ? `Next: ${shown.name}` : "No other location needs a test");
  say(part("next-place"), shown ? placeOf(shown) : "");
  part("arrive").hidden = !shown || isInReach(shown) === false;
  drawWay(shown);
}

function nearest(targets: Target[]): Target | undefined {
  const [fix, spot] = [usableFix(), spotHere()];
  const awayM = ({ position, site, distance_m }: Target) => {
    if (fix && position) return Math.hypot(...stepTo(fix.position, position));
    return spot?.site === site && distance_m !== null ? Math.abs(distance_m - spot.distanceM!) : Infinity;
  };
  return targets.reduce<Target | undefined>((best, each) => (best && awayM(best) <= awayM(each) ? best : each), undefined);
}

function placeOf({ site, lane, distance_m, offset_m }: Target): string {
  const road = roadOf(site);
  if (!road || distance_m === null) return "";
  const parts = [phone.roads.length > 1 && road.name, road.stations.label(distance_m, 1), offset_m !== null && offset(offset_m), laneName(site, lane)];
  return parts.filter(Boolean).join(" · ");
}

function drawWay(target?: Target): void {
  const [fix, spot] = [usableFix(), spotHere()];
  const aheadM = target && spot?.site === target.site && target.distance_m !== null ? target.distance_m - spot.distanceM! : 0;
  const along = Math.abs(aheadM) < 3 ? "" : `${aheadM > 0 ? "up" : "down"}-chainage`;
  const step = fix && target?.position && stepTo(fix.position, target.position);
  part("compass").hidden = !step;
  if (!step) return say(part("next-way"), along && `${length(Math.abs(aheadM))} ${along}`);
  const bearing = ((Math.atan2(...step) * 180) / Math.PI + 360) % 360;
  part("needle").style.rotate = `${bearing}deg`;
  say(part("next-way"), [`${length(Math.hypot(...step))} ${COMPASS[Math.round(bearing / 45) % 8]}`, along].filter(Boolean).join(", "));
}
