/** Two clicks on the road fill in a form's chainages, and typed chainages leave them alone. */

import type { Road, RoadMap } from "../map";
import type { Span } from "../map/road";

export function pickStretch(roadMap: RoadMap, road: () => Road, form: HTMLFormElement, picked: (span?: Span) => void): void {
  const ends = ["from_m", "to_m"].map((name) => form.elements.namedItem(name) as HTMLInputElement | null);
  if (!ends[0] || !ends[1]) return;
  let startM: number | undefined;
  roadMap.map.getCanvas().style.cursor = "crosshair";
  roadMap.map.on("click", ({ lngLat }) => {
    const atM = road().nearest([lngLat.lng, lngLat.lat]).distanceM;
    const span: Span = [Math.min(startM ?? atM, atM), Math.max(startM ?? atM, atM)];
    ends[0]!.value = road().stations.label(span[0]);
    ends[1]!.value = startM === undefined ? "" : road().stations.label(span[1]);
    picked([span[0], Math.max(span[1], span[0] + 2)]);
    startM = startM === undefined ? atM : undefined;
  });
  for (const end of ends) end!.addEventListener("input", () => picked());
}
