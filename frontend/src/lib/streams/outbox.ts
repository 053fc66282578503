/** Sound that waits on the phone until the server has acknowledged it. It outlasts a reload. */

import { ApiError, sendJson } from "../api";

export type Fix = [number, number, number, number | null, number | null];

export interface Opening {
  key: string;
  name: string;
  audio: { rate_hz: number };
  started_at: string;
  details: Record<string, string>;
}

/** One with no samples ends its recording. */
export interface Item {
  opening: Opening;
  number: number;
  frame: number;
  samples?: Int16Array;
  fixes: Fix[];
}

export interface Standing {
  unsentCount: number;
  /** Empty while all goes well. */
  trouble: string;
  streamId?: number;
}

const STORE = "items";
const RETRY_MS = 1500;
const TIMEOUT_MS = 20_000;
const GOES_ON_ELSEWHERE = ["stream_closed", "stream_full"];

export class Outbox {
  private readonly database: Promise<IDBDatabase>;
  private readonly ids = new Map<string, number>();
  private readonly standing: Standing = { unsentCount: 0, trouble: "" };
  private isSending = false;

  constructor(
    owner: string,
    private readonly address: string,
    private readonly report: (standing: Standing) => void,
  ) {
    const request = indexedDB.open(`roadqa-sound-${owner}`);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { autoIncrement: true });
    this.database = new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
    setInterval(() => void this.send(), RETRY_MS);
    void this.send();
  }

  async add(item: Item): Promise<void> {
    await this.inStore("readwrite", (store) => store.add(item));
    await this.tell();
    void this.send();
  }

  private async send(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    try {
      for (let key; (key = (await this.inStore("readonly", (store) => store.getAllKeys(null, 1)))[0]); ) {
        const item: Item | undefined = await this.inStore("readonly", (store) => store.get(key));
        if (item) await this.deliver(item).catch((error) => this.deliverBare(item, error));
        await this.inStore("readwrite", (store) => store.delete(key));
        this.standing.trouble = "";
        await this.tell();
      }
    } catch (error) {
      this.standing.trouble = troubleOf(error);
      await this.tell();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.isSending = false;
  }

  /** A stream that closed while the phone had no signal goes on as a new one, from this item. */
  private async deliver(item: Item): Promise<void> {
    const note = `roadqa-sound-${item.opening.key}`;
    const [part, number, frame]: number[] = JSON.parse(localStorage.getItem(note) ?? "[0,0,0]");
    const shiftS = frame / item.opening.audio.rate_hz;
    const started_at = new Date(Date.parse(item.opening.started_at) + 1000 * shiftS).toISOString();
    const stream = `${this.address}${await this.idOf({ ...item.opening, key: `${item.opening.key}-${part}`, started_at })}/`;
    if (!item.samples) return void (await post(`${stream}close/`, {}));
    const fixes = item.fixes.map(([time, ...rest]) => [time - shiftS, ...rest]);
    try {
      await post(`${stream}batches/`, { number: item.number - number, frame: item.frame - frame, samples: base64(item.samples), fixes });
    } catch (error) {
      if (!(error instanceof ApiError && GOES_ON_ELSEWHERE.includes(error.code))) throw error;
      localStorage.setItem(note, JSON.stringify([part + 1, item.number, item.frame]));
      await this.deliver(item);
    }
  }

  /** A refused position or detail must not hold back the sound, nor the recordings behind it. */
  private deliverBare(item: Item, error: unknown): Promise<void> {
    if (!(error instanceof ApiError && error.status === 400)) throw error;
    return this.deliver({ ...item, fixes: [], opening: { ...item.opening, details: {} } });
  }

  private async idOf(opening: Opening): Promise<number> {
    const id = this.ids.get(opening.key) ?? (await post<{ id: number }>(this.address, opening)).id;
    this.ids.set(opening.key, id);
    return (this.standing.streamId = id);
  }

  private async tell(): Promise<void> {
    this.standing.unsentCount = await this.inStore("readonly", (store) => store.count());
    this.report(this.standing);
  }

  private async inStore<T>(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
    const transaction = (await this.database).transaction(STORE, mode);
    const request = act(transaction.objectStore(STORE));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  }
}

/** A weak signal can hold a request for minutes. Sending it again is safe. */
function post<T>(address: string, body: unknown): Promise<T> {
  const late = new Promise<never>((_, reject) => setTimeout(() => reject(new Error("timeout")), TIMEOUT_MS));
  return Promise.race([sendJson<T>(address, body), late]);
}

function troubleOf(error: unknown): string {
  if (!(error instanceof ApiError) || error.code === "server") return "No connection. It waits on this phone.";
  if (error.status === 429) return "Catching up.";
  return [401, 403].includes(error.status) ? "Sign in again, then come back to this page. It waits on this phone." : error.message;
}

function base64(samples: Int16Array): string {
  return btoa(Array.from(new Uint8Array(samples.buffer), (byte) => String.fromCharCode(byte)).join(""));
}
