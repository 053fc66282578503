/** The phone's position, which is given out only while it is fresh. */

import type { LonLat } from "../lib/map/road";

export interface Fix {
  position: LonLat;
  accuracyM: number;
}

const STALE_MS = 8000;
const ASK_AGAIN_MS = 3000;
let latest: (Fix & { at: number }) | undefined;
let isDenied = false;
let hasAskedAgain = false;
let watch: number | undefined;

export function freshFix(): Fix | undefined {
  return latest && Math.abs(Date.now() - latest.at) < STALE_MS ? latest : undefined;
}

/** Whether waiting could bring a fix. */
export function isGpsAllowed(): boolean {
  return isSecureContext && !isDenied;
}

export function whyNoFix(): string {
  if (!isSecureContext) return "GPS needs HTTPS";
  if (isDenied) return "Location is not allowed";
  return latest ? "GPS lost" : "Looking for GPS";
}

export function followGps(onChange: () => void): void {
  const start = () => startWatching(onChange);
  start();
  document.addEventListener("visibilitychange", () => {
    latest = undefined;
    start();
  });
  setInterval(() => {
    // Some phones report only movement. A new watch tells standing still from a lost signal.
    if (latest && !hasAskedAgain && Date.now() - latest.at > ASK_AGAIN_MS) {
      hasAskedAgain = true;
      start();
    }
    onChange();
  }, 1000);
}

function startWatching(onChange: () => void): void {
  if (watch !== undefined) navigator.geolocation.clearWatch(watch);
  if (document.hidden) return;
  const onFix = ({ coords }: GeolocationPosition) => {
    latest = { position: [coords.longitude, coords.latitude], accuracyM: coords.accuracy, at: Date.now() };
    isDenied = hasAskedAgain = false;
    onChange();
  };
  const onFailure = (failure: GeolocationPositionError) => {
    isDenied = failure.code === failure.PERMISSION_DENIED;
    if (latest) latest.at = 0;
    onChange();
  };
  watch = navigator.geolocation.watchPosition(onFix, onFailure, { enableHighAccuracy: true, maximumAge: 0 });
}
