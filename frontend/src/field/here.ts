/** Where an entry made now would be put: at the fix, a typed chainage or a test location. */

import type { Lane, Road } from "../lib/map/road";
import { type Fix, freshFix, isGpsAllowed } from "./gps";
import { type Beside, laneAt, lanesAlong, outsideM, roadsAt, stepTo } from "./locating";
import { kit, phone, roadOf } from "./phone";
import type { Spot, Target } from "./types";

export const choice = {
  /** In place of the fix. */
  spot: undefined as Spot | undefined,
  lane: undefined as number | undefined,
  wheelPath: "",
};

/** One that cannot even tell the site, as from a mast or Wi-Fi, places nothing. */
export function usableFix(): Fix | undefined {
  const fix = freshFix();
  return fix && fix.accuracyM <= kit().rules.on_site_m ? fix : undefined;
}

export function roadsHere(): Beside[] {
  const fix = usableFix();
  return fix ? roadsAt(fix, phone.roads, kit().rules.on_site_m) : [];
}

/** Those that a person may say they are in. */
export function lanesHere(): { road: Road; lane: Lane }[] {
  const [spot, reachM] = [choice.spot, choice.spot ? 0.25 : 1 + 2 * (usableFix()?.accuracyM ?? 0)];
  const road = roadOf(spot?.site);
  const places = spot ? (road && spot.said.source === "chainage" && !spot.target ? [{ ...spot, road }] : []) : roadsHere();
  return places.flatMap(({ road, distanceM = 0, offsetM }) =>
    lanesAlong(road, distanceM)
      .filter((lane) => offsetM === undefined || outsideM(lane, distanceM, offsetM) <= reachM)
      .map((lane) => ({ road, lane })),
  );
}

export function spotHere(): Spot | undefined {
  const chosen = lanesHere().find(({ lane }) => lane.id === choice.lane);
  const spot = choice.spot ?? spotOfFix(chosen?.road);
  if (!spot || spot.target) return spot;
  const said = { ...spot.said, ...(chosen && { lane: chosen.lane.id }), ...(choice.wheelPath && { wheel_path: choice.wheelPath }) };
  return { ...spot, lane: chosen?.lane.id ?? spot.lane, said };
}

function spotOfFix(chosen?: Road): Spot | undefined {
  const fix = usableFix();
  if (!fix) return undefined;
  const said = { source: "gps", lon: fix.position[0], lat: fix.position[1], accuracy_m: fix.accuracyM };
  const near = roadsHere().filter(({ road }) => !chosen || road === chosen);
  if (near.length !== 1) return { label: "the GPS position", said };
  const [{ road, distanceM, offsetM }] = near;
  const label = road.stations.label(distanceM, fix.accuracyM < 1 ? 1 : 0);
  return { label, site: road.id, distanceM, offsetM, lane: laneAt(near[0], fix.accuracyM)?.id, said };
}

export function spotAtChainage(road: Road, distanceM: number, offsetM?: number): Spot {
  const lane = offsetM === undefined ? undefined : laneAt({ road, distanceM, offsetM }, 0)?.id;
  const said = { source: "chainage", site: road.id, station: road.stations.label(distanceM, 3), distance_m: distanceM, offset_m: offsetM };
  return { label: road.stations.label(distanceM, 1), site: road.id, distanceM, offsetM, lane, said };
}

export function spotAtTarget(target: Target): Spot {
  const road = roadOf(target.site);
  const along = road && target.distance_m !== null ? spotAtChainage(road, target.distance_m, target.offset_m ?? undefined) : undefined;
  const said = along && !target.is_point ? along.said : { point: target.name };
  return { ...along, label: target.name, lane: target.lane ?? undefined, target: target.id, said };
}

/** Undefined where there is no fix to judge by. */
export function isInReach(target?: Target): boolean | undefined {
  const fix = usableFix();
  if (!fix || !target?.position) return undefined;
  return Math.hypot(...stepTo(fix.position, target.position)) <= kit().rules.same_point_m + 2 * fix.accuracyM;
}

const chosenTarget = () => kit().targets.find((target) => target.id === choice.spot?.target);

export function leaveIfWalkedOff(): void {
  if (!phone.correcting && isInReach(chosenTarget()) === false) choice.spot = undefined;
}

/** A place that was given by hand must not pass to the next test unnoticed. */
export function leaveAfterEntry(): void {
  if (!isInReach(chosenTarget())) choice.spot = undefined;
}

/** With no road and no fix, a test can only be placed later. */
export const needsPlace = () => phone.roads.length > 0;
export function askForPlace(): string {
  return isGpsAllowed() ? "Wait for GPS, or type the chainage" : "Type the chainage";
}
