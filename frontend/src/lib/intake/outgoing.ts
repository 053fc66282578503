/** Parcels that are on their way, each with its row in the tray. */

import { ApiError } from "../api";
import { element } from "../dom";
import { bytesOf, type Parcel } from "./parcels";
import { type Addresses, send, SMALL_BYTES, type Submitted } from "./sending";

const AT_ONCE = 4;
// The rest are kept free, so that a small file never waits behind large ones.
const LARGE_AT_ONCE = 2;
const UNREACHABLE = "The server could not be reached. Retry, and it goes on from where it stopped.";
const SIGNED_OUT = "You are signed out. Sign in again in another tab, then reload and add it again.";

export class Outgoing {
  readonly row = element("li");
  readonly bytes: number;
  control = new AbortController();
  private readonly badge = element("span", { class: "badge" });
  private readonly bar = element("progress", { "aria-label": "Upload" });
  private readonly body = element("div", { class: "stack tight" });

  constructor(
    readonly parcel: Parcel,
    readonly onSent: (submitted: Submitted) => void,
  ) {
    this.bytes = bytesOf(parcel);
    const name = element("span", { class: "file-name" }, this.name);
    const title = element("div", { class: "tray-line" }, name, this.badge);
    this.row.append(element("article", { class: "tray-card" }, title, this.body));
  }

  get name(): string {
    const { paths, length } = this.parcel;
    return paths && length > 1 ? `${length} photos` : this.parcel[0].name;
  }

  get isHeldUp(): boolean {
    return this.badge.classList.contains("warn");
  }

  showWaiting(onCancel: () => void): void {
    this.bar.max = this.bytes || 1;
    this.bar.value = 0;
    this.showBadge("Waiting", "");
    const cancel = this.button("Cancel", onCancel);
    this.body.replaceChildren(element("div", { class: "tray-line" }, this.bar, cancel));
  }

  showProgress(bytes: number): void {
    this.bar.value = bytes;
    // A small file goes in one piece, and would stand at 0 % throughout.
    this.showBadge(bytes ? `Uploading ${Math.floor(100 * this.bar.position)} %` : "Uploading", "info");
  }

  showBadge(words: string, tone: string): void {
    this.row.dataset.standing = words;
    this.badge.textContent = words;
    this.badge.className = `badge ${tone}`;
  }

  showEnd(words: string, cause: string, onRetry?: () => void): void {
    const hadFocus = this.row.contains(document.activeElement);
    this.showBadge(words, cause ? "bad" : "");
    this.body.replaceChildren(...(cause ? [element("p", { class: "notice error" }, cause)] : []));
    if (onRetry) this.body.append(element("div", {}, this.button("Retry", onRetry)));
    if (hadFocus) this.body.querySelector("button")?.focus();
  }

  private button(words: string, onClick: () => void): HTMLButtonElement {
    const attributes = { type: "button", class: "button small", "aria-label": `${words} ${this.name}` };
    const button = element("button", attributes, words);
    button.addEventListener("click", onClick);
    return button;
  }
}

export class Outbox {
  private readonly waiting = new Set<Outgoing>();
  private readonly running = new Set<Outgoing>();

  constructor(
    private readonly addresses: Addresses,
    private readonly onChange: () => void,
  ) {}

  get unsent(): Outgoing[] {
    return [...this.running, ...this.waiting];
  }

  add(...items: Outgoing[]): void {
    for (const item of items) {
      item.control = new AbortController();
      item.showWaiting(() => this.cancel(item));
      this.waiting.add(item);
    }
    this.startMore();
  }

  cancel(item: Outgoing): void {
    item.control.abort();
    this.waiting.delete(item);
    this.running.delete(item);
    item.showEnd("Cancelled", "", () => this.add(item));
    // Not at once: all the others may be about to be cancelled too.
    queueMicrotask(() => this.startMore());
  }

  private startMore(): void {
    const isLarge = (item: Outgoing) => item.bytes > SMALL_BYTES;
    for (const item of this.waiting) {
      if (this.running.size >= AT_ONCE) break;
      if (isLarge(item) && [...this.running].filter(isLarge).length >= LARGE_AT_ONCE) continue;
      this.waiting.delete(item);
      this.running.add(item);
      void this.run(item);
    }
    this.onChange();
  }

  private async run(item: Outgoing): Promise<void> {
    const { signal } = item.control;
    const onProgress = (bytes: number) => {
      const wasHeldUp = item.isHeldUp;
      if (!signal.aborted) item.showProgress(bytes);
      if (wasHeldUp) this.onChange();
    };
    const onWaiting = (isBusy: boolean) => {
      if (!signal.aborted) item.showBadge(isBusy ? "Server busy" : "Reconnecting", "warn");
      this.onChange();
    };
    item.showProgress(0);
    try {
      // One that arrived while it was being cancelled is shown all the same.
      item.onSent(await send(item.parcel, this.addresses, { signal, onProgress, onWaiting }));
    } catch (error) {
      if (!signal.aborted) item.showEnd("Not sent", causeOf(error), () => this.add(item));
    }
    if (!signal.aborted) this.running.delete(item);
    this.startMore();
  }
}

function causeOf(error: unknown): string {
  if (!(error instanceof ApiError)) return UNREACHABLE;
  return error.status === 401 ? SIGNED_OUT : error.message;
}
