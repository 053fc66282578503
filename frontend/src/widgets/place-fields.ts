import { toast } from "../lib/toast";
import { mountWidgets } from "../lib/widgets";

/** The "where is it" fields: offers only the chosen site's lanes, and reads the device's GPS. */
export default function placeFields(root: HTMLElement): void {
  const part = (name: string) => root.querySelector<HTMLElement>(`[data-part="${name}"]`);
  const input = (name: string) => part(name)!.querySelector("input")!;
  const source = () => root.querySelector<HTMLInputElement>(".place-source :checked")?.value;
  const site = part("site")!.querySelector("select")!;
  const lane = part("lane")!.querySelector("select")!;
  const everyLane = [...lane.options];

  function offerLanes(): void {
    const chosen = lane.value;
    lane.replaceChildren(...everyLane.filter((it) => !it.value || it.dataset.site === site.value));
    lane.value = [...lane.options].some((it) => it.value === chosen) ? chosen : "";
  }

  // The choice between two places was for the chainage that stood here before.
  const forgetPlaces = () => part("places")?.remove();

  function takeFix({ coords }: GeolocationPosition): void {
    input("lat").value = coords.latitude.toFixed(7);
    input("lon").value = coords.longitude.toFixed(7);
    const perMetre = Number(part("locate")!.dataset.perMetre);
    input("accuracy").value = (coords.accuracy * perMetre).toFixed(1);
  }

  // The map is large, so it is fetched only for someone who wants to click on it.
  function loadMap(): void {
    if (source() !== "click") return;
    part("map")!.dataset.widget = "pick-place";
    mountWidgets(part("map")!);
  }

  // A click is exact, so its own site and lane are worked out unless they are chosen afterwards.
  function forgetLane(): void {
    if (source() !== "click") return;
    lane.value = "";
    if (site.querySelectorAll('option:not([value=""])').length > 1) site.value = "";
    offerLanes();
  }

  offerLanes();
  loadMap();
  root.addEventListener("change", loadMap);
  input("lat").addEventListener("change", forgetLane);
  site.addEventListener("change", offerLanes);
  site.addEventListener("change", forgetPlaces);
  input("station").addEventListener("input", forgetPlaces);
  part("locate")!.addEventListener("click", () =>
    navigator.geolocation.getCurrentPosition(
      takeFix,
      () => toast("This device gave no position. Allow location for this site, or type it in."),
      { enableHighAccuracy: true, timeout: 20_000 },
    ),
  );
}
