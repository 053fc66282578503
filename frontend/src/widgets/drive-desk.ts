/** A drive's map, plot, sound and labels, around one cursor. */

import { getJson } from "../lib/api";
import { coalesced } from "../lib/coalesce";
import { type Parts, partsOf } from "../lib/dom";
import { Desk, type Drive, type Label, type SurfaceClass, type Trace } from "../lib/drives/desk";
import { showMap } from "../lib/drives/drive-map";
import { offerLabelling } from "../lib/drives/labelling";
import { showReadout, showSections } from "../lib/drives/readout";
import { Timeline } from "../lib/drives/timeline";
import { toast } from "../lib/toast";

// A click plays this long. The button plays on.
const SPOT_S = 3;

export default async function driveDesk(root: HTMLElement): Promise<void> {
  const [part, address, canRecord] = [partsOf(root), root.dataset.drive!, "canRecord" in root.dataset];
  const addresses = { labels: `${address}labels/`, classes: root.dataset.classes! };
  const loading = Promise.all([getJson<Drive>(address), getJson<Trace>(`${address}files/trace.json`), getJson<SurfaceClass[]>(addresses.classes)]);
  const loaded = await loading.catch((error: Error) => void (part("place").textContent = error.message));
  if (!loaded) return;
  const desk = new Desk(...loaded, JSON.parse(root.dataset.units!));
  desk.choose(Number(new URLSearchParams(location.hash.slice(1)).get("t")) || 0);

  const can = { label: canRecord, slide: Boolean(part("offset") && desk.trace.speed) };
  const timeline = new Timeline(part("plot"), desk, `${address}files/scalogram.png`, can);
  part("zoom-in").addEventListener("click", () => timeline.zoom(2));
  part("zoom-out").addEventListener("click", () => timeline.zoom(0.5));
  showReadout(part, desk);
  showSections(part("sections"), desk);
  if (can.slide) offerOffset(part, desk);
  if (canRecord) {
    offerSound(part, desk, `${address}files/listening.mp3`);
    offerLabelling(part, desk, addresses);
  }
  followLabels(desk, addresses);
  await showMap(part, desk);
}

function offerSound(part: Parts, desk: Desk, address: string): void {
  const [sound, button] = [Object.assign(new Audio(), { preload: "none", src: address }), part("play")];
  let untilS = Infinity;
  const play = (fromS: number, lengthS: number) => {
    [sound.currentTime, untilS] = [fromS, fromS + lengthS];
    sound.play().catch((error: Error) => error.name === "AbortError" || toast("The sound cannot be played here."));
  };
  desk.play = (fromS) => play(fromS, SPOT_S);
  button.addEventListener("click", () => (sound.paused ? play(desk.cursorS, Infinity) : sound.pause()));
  sound.addEventListener("timeupdate", () => {
    if (sound.paused) return;
    if (sound.currentTime < untilS) return desk.moveCursor(sound.currentTime);
    sound.pause();
    desk.moveCursor(desk.chosenS);
  });
  for (const name of ["play", "pause"]) sound.addEventListener(name, () => (button.textContent = sound.paused ? "Play" : "Pause"));
  part("readout").after(sound);
}

function offerOffset(part: Parts, desk: Desk): void {
  const [field, button] = [part<HTMLInputElement>("offset"), part("suggested")];
  const { offset_s, suggested_offset_s } = desk.trace;
  const slideTo = (offsetS: number) => {
    desk.slideS = offsetS - offset_s;
    desk.tell("offset");
  };
  // The saved offset is ahead of the trace while the drive is being analysed again.
  slideTo(field.valueAsNumber || 0);
  field.addEventListener("input", () => slideTo(field.valueAsNumber || 0));
  desk.watch(["offset"], () => {
    const offsetS = offset_s + desk.slideS;
    if (Math.abs((field.valueAsNumber || 0) - offsetS) > 1e-6) field.value = offsetS.toFixed(1);
    field.form!.toggleAttribute("data-unsaved", field.valueAsNumber !== Number(field.defaultValue));
  });
  if (suggested_offset_s === null || Math.abs(suggested_offset_s - offset_s) < 1) return;
  [button.hidden, button.textContent] = [false, `Try ${suggested_offset_s.toFixed(1)} s, which fits best`];
  button.addEventListener("click", () => slideTo(suggested_offset_s));
}

function followLabels(desk: Desk, addresses: { labels: string; classes: string }): void {
  const refresh = coalesced(async () => {
    [desk.drive.labels, desk.classes] = await Promise.all([getJson<Label[]>(addresses.labels), getJson<SurfaceClass[]>(addresses.classes)]);
    desk.tell("labels");
  });
  for (const topic of ["live:results", "live:resync"]) document.body.addEventListener(topic, refresh);
}
