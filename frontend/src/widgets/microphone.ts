/** Records a drive with the phone, and streams it with its position. */

import { partsOf } from "../lib/dom";
import { clock } from "../lib/numbers";
import { type Capture, openMicrophone } from "../lib/streams/capture";
import { Cards } from "../lib/streams/cards";
import { type Fix, type Opening, Outbox, type Standing } from "../lib/streams/outbox";
import { followStreams } from "../lib/streams/streams";

const BATCH_S = 0.5;
const OLDEST_FIX_S = 5;
const TAKEN_AWAY = "The phone took the microphone away, so the recording has ended. What was recorded is kept.";
const NO_ROOM = "This phone has no room for more sound, so the recording has ended. What was recorded is kept.";

export default function microphone(root: HTMLElement): void {
  const part = partsOf(root);
  const button = part<HTMLButtonElement>("button");
  const say = (name: string, words: string) => void (part(name).textContent = words);
  const fail = (words: string) => Object.assign(part("fault"), { textContent: words, hidden: !words });
  let standing: Standing | undefined;
  let stop: (() => Promise<void>) | undefined;

  const outbox = new Outbox(root.dataset.owner!, root.dataset.streams!, (now) => {
    standing = now;
    say("unsent", now.unsentCount ? `${Math.ceil(now.unsentCount * BATCH_S)} s. ${now.trouble}` : "Nothing");
  });
  const cards = new Cards(part("cards"));
  followStreams(root.dataset.streams!, (streams, nowMs) => cards.show(streams.filter(({ id }) => id === standing?.streamId), nowMs));

  const toggle = async (fault = "") => {
    if (button.disabled) return;
    button.disabled = true;
    fail(fault);
    try {
      stop = stop ? void (await stop()) : record(await openMicrophone());
    } catch (error) {
      fail((error as Error).message);
    }
    part("before").hidden = Boolean(stop);
    Object.assign(button, { disabled: false, textContent: stop ? "Stop and analyse" : "Start recording" });
    button.dataset.recording = String(Boolean(stop));
    button.focus();
  };

  const record = (capture: Capture) => {
    const opening = openingOf(new FormData(part<HTMLFormElement>("form")), capture.rateHz);
    const fixes: Fix[] = [];
    const ending = new AbortController();
    const endFor = (cause: string) => () => void (ending.signal.aborted || toggle(cause));
    let [number, frame] = [0, 0];
    say("processing", capture.unchecked.length ? `Asked to be off. This browser does not report ${capture.unchecked.join(" or ")}.` : "Off");
    watchPosition(Date.parse(opening.started_at), fixes, (words) => say("position", words), ending.signal);
    keepAwake((words) => say("screen", words), ending.signal);
    capture.start((samples) => {
      outbox.add({ opening, number: number++, frame, samples, fixes: fixes.splice(0) }).catch(endFor(NO_ROOM));
      say("recorded", clock((frame += samples.length) / capture.rateHz));
    }, endFor(TAKEN_AWAY));
    return async () => {
      ending.abort();
      await capture.stop();
      // If there is no room even for this, the stream closes itself.
      await outbox.add({ opening, number, frame, fixes: [] }).catch(console.warn);
      say("recorded", `${clock(frame / capture.rateHz)}. Once it is sent, its result is under Live.`);
    };
  };

  part("form").addEventListener("submit", (event) => {
    event.preventDefault();
    void toggle();
  });
  addEventListener("beforeunload", (event) => (stop || standing?.unsentCount) && event.preventDefault());
  button.disabled = false;
}

function openingOf(form: FormData, rateHz: number): Opening {
  const rig = String(form.get("rig") ?? "");
  const name = String(form.get("name")).replace(/\p{Cc}/gu, " ");
  return { key: crypto.randomUUID(), name, audio: { rate_hz: rateHz }, started_at: new Date().toISOString(), details: rig ? { instrument: rig } : {} };
}

function watchPosition(startMs: number, fixes: Fix[], say: (words: string) => void, until: AbortSignal): void {
  const reading = (value: number | null) => (value !== null && value >= 0 && value <= 1e6 ? value : null);
  say("Waiting for a fix");
  const watch = navigator.geolocation.watchPosition(
    ({ coords, timestamp }) => {
      // Some phones stamp fixes by another clock than the page's.
      const atMs = Math.abs(Date.now() - timestamp) < 1000 * OLDEST_FIX_S ? timestamp : Date.now();
      fixes.push([(atMs - startMs) / 1000, coords.latitude, coords.longitude, reading(coords.speed), reading(coords.accuracy)]);
      say(`Within ${Math.ceil(coords.accuracy)} m`);
    },
    (error) => say(error.code === error.PERMISSION_DENIED ? "Not allowed, so the drive has no place. Allow it in the site's settings." : "No fix"),
    { enableHighAccuracy: true, maximumAge: 0 },
  );
  until.addEventListener("abort", () => {
    navigator.geolocation.clearWatch(watch);
    say("Off");
  });
}

/** A browser lets go of the lock whenever the page is hidden. */
function keepAwake(say: (words: string) => void, until: AbortSignal): void {
  const hold = async () => {
    if (document.hidden) return;
    try {
      const lock = await navigator.wakeLock.request("screen");
      if (until.aborted) return void lock.release();
      say("Kept on");
      until.addEventListener("abort", () => void lock.release());
    } catch {
      say("May sleep, which stops the recording. Keep it on yourself.");
    }
  };
  document.addEventListener("visibilitychange", hold, { signal: until });
  until.addEventListener("abort", () => say("May sleep"));
  void hold();
}
