/** The present site, chainage, offset and lane, and how good the fix is. */

import { partsOf } from "../lib/dom";
import { type Choices, offer, say } from "./controls";
import { freshFix, isGpsAllowed, whyNoFix } from "./gps";
import { askForPlace, choice, lanesHere, roadsHere, spotHere, usableFix } from "./here";
import { roadOf, tell } from "./phone";
import type { Spot } from "./types";
import { laneName, length, offset } from "./words";

const part = partsOf(document.body);
const [lane, wheelPath] = [part<HTMLSelectElement>("lane"), part<HTMLSelectElement>("wheel-path")];

export function startPlacePanel(): void {
  const choose = (change: Partial<typeof choice>) => {
    Object.assign(choice, change);
    tell("change");
  };
  lane.addEventListener("change", () => choose({ lane: Number(lane.value) || undefined }));
  wheelPath.addEventListener("change", () => choose({ wheelPath: wheelPath.value }));
  part("use-gps").addEventListener("click", () => choose({ spot: undefined }));
}

export function drawPlace(): void {
  const [spot, fix] = [spotHere(), freshFix()];
  const isOnRoad = spot && (choice.spot || spot.site);
  say(part("chainage"), isOnRoad ? spot.label : spot ? (roadsHere().length ? "Which site?" : "Off site") : "No position");
  part("chainage").classList.toggle("wordy", !isOnRoad || Boolean(spot.target));
  say(part("beside"), isOnRoad ? besideText(spot) : advice(spot));
  say(part("accuracy"), fix ? `GPS ±${length(fix.accuracyM, fix.accuracyM < 1 ? 1 : 0)}` : whyNoFix());
  part("accuracy").className = `tag ${!usableFix() ? "bad" : fix!.accuracyM > 10 ? "warn" : "good"}`;
  part("use-gps").hidden = !choice.spot;
  drawLanes(spot);
}

function besideText(spot: Spot): string {
  const road = roadOf(spot.site);
  const chainage = spot.target && road?.stations.label(spot.distanceM!, 1);
  const across = spot.offsetM !== undefined && offset(spot.offsetM);
  const isTyped = choice.spot && !spot.target && spot.said.source === "chainage";
  return [road?.name, chainage, across, laneName(spot.site, spot.lane), isTyped && "typed"].filter(Boolean).join(" · ");
}

function advice(spot?: Spot): string {
  if (!spot && isSecureContext && !isGpsAllowed()) return "Allow location in the browser's settings, or type the chainage.";
  if (!spot) return freshFix() ? "The fix is too coarse. Wait, or type the chainage." : `${askForPlace()}.`;
  const names = roadsHere().map(({ road }) => road.name);
  return names.length ? `GPS cannot tell ${names.join(" from ")}. Choose the lane.` : "No centreline is near. Entries keep the GPS position.";
}

function drawLanes(spot?: Spot): void {
  const here = lanesHere();
  const hasSeveralRoads = new Set(here.map(({ road }) => road)).size > 1;
  const isTold = spot?.lane !== undefined && spot.lane !== choice.lane;
  const unsaid: Choices = [["", isTold ? `Lane ${laneName(spot.site, spot.lane)}` : "Lane?"]];
  const named: Choices = here.map(({ road, lane }) => [lane.id, hasSeveralRoads ? `${road.name}, ${lane.name}` : lane.name]);
  offer(lane, [...unsaid, ...named], String(choice.lane ?? ""));
  lane.hidden = wheelPath.hidden = here.length === 0;
}
