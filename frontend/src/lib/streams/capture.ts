/** The phone's microphone, with nothing between it and the samples. */

import tapUrl from "./tap.js?url&no-inline";

const PROCESSING = { echoCancellation: "echo cancellation", noiseSuppression: "noise suppression", autoGainControl: "automatic gain" };
const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const HANDOVER_MS = 1000;
const CAUSES: Record<string, string> = {
  NotAllowedError: "The browser may not use the microphone. Allow it in the site's settings, then start again.",
  NotFoundError: "This device has no microphone. Connect one, then start again.",
  NotReadableError: "Another app is using the microphone. Close it, then start again.",
};

export interface Capture {
  rateHz: number;
  /** What this browser does not report, and so could not be checked. */
  unchecked: string[];
  /** `onLost` is called if the phone takes the microphone away, as it does for a call. */
  start(onSamples: (samples: Int16Array) => void, onLost: () => void): void;
  stop(): Promise<void>;
}

export async function openMicrophone(): Promise<Capture> {
  if (!navigator.mediaDevices) throw new Error("A browser gives the microphone only to an https:// address. Ask your administrator for one.");
  const media = await navigator.mediaDevices.getUserMedia({ audio: { ...RAW, channelCount: 1 } }).catch((error) => {
    throw new Error(CAUSES[error.name] ?? `The microphone cannot be opened: ${error.message}`);
  });
  const [track] = media.getAudioTracks();
  const settings = track.getSettings() as Record<string, unknown>;
  const named = (test: (value: unknown) => boolean) => Object.entries(PROCESSING).filter(([key]) => test(settings[key])).map(([, name]) => name);
  if (named(Boolean).length) {
    track.stop();
    throw new Error(`This browser will not turn off ${named(Boolean).join(" and ")}, which would change the levels. Use another browser, or a recorder.`);
  }
  const context = new AudioContext();
  await context.audioWorklet.addModule(tapUrl);
  await context.resume();
  let tap: AudioWorkletNode | undefined;
  let handedOver = () => {};
  return {
    rateHz: context.sampleRate,
    unchecked: named((value) => value === undefined),
    start(onSamples, onLost) {
      tap = new AudioWorkletNode(context, "tap", { channelCount: 1, channelCountMode: "explicit" });
      tap.port.onmessage = ({ data }) => {
        if (data.samples.length) onSamples(data.samples);
        if (data.isLast) handedOver();
      };
      // The tap's output is silent. Some browsers run only what leads to the loudspeaker.
      context.createMediaStreamSource(media).connect(tap).connect(context.destination);
      track.onended = onLost;
      context.onstatechange = () => context.state !== "running" && onLost();
    },
    async stop() {
      track.onended = context.onstatechange = null;
      await new Promise<void>((resolve) => {
        handedOver = resolve;
        setTimeout(resolve, HANDOVER_MS);
        tap?.port.postMessage("end");
      });
      if (tap) tap.port.onmessage = null;
      track.stop();
      await context.close();
    },
  };
}
