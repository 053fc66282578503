/** Runs on the audio thread, and hands over 16-bit samples twice a second. */

registerProcessor(
  "tap",
  class extends AudioWorkletProcessor {
    held = new Int16Array(Math.round(sampleRate / 2));
    count = 0;

    constructor() {
      super();
      this.port.onmessage = () => this.hand(true);
    }

    hand(isLast) {
      this.port.postMessage({ samples: this.held.slice(0, this.count), isLast });
      this.count = 0;
    }

    process([[channel]]) {
      // A microphone that is cut off gives silence, so that the sound keeps step with the fixes.
      for (const sample of channel ?? new Float32Array(128)) {
        this.held[this.count++] = Math.max(-32768, Math.min(32767, Math.round(sample * 32768)));
        if (this.count === this.held.length) this.hand(false);
      }
      return true;
    }
  },
);
