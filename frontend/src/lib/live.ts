/**
 * A project's live events, over a socket or, where that is blocked, by polling.
 *
 * Each event is dispatched on the body as `live:<topic>`, with its data as the detail.
 * `live:resync` means that events may have been missed, or that the project's units or names changed,
 * so what is shown should be fetched anew.
 * A page that cannot be seen is told once it can, so that background tabs cost the server nothing.
 */

interface Batch {
  events: { id: number; topic: string; data: unknown }[];
  last: number;
  resync: boolean;
  /** In a crowded project, each page waits a random part of this before it refreshes. */
  spread_ms?: number;
}

type Mode = "socket" | "polling" | "offline";

const POLL_EVERY_MS = 2000;
const POLL_TIMEOUT_MS = 10_000;
const OPEN_TIMEOUT_MS = 4000;
// The server speaks at least every 15 s, so a longer silence is a dead connection.
const SILENCE_MS = 40_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;
const ACCESS_ENDED = [401, 403, 404];
// Someone is watching these move.
const PROMPT_TOPICS = ["job", "submission", "streams"];
const MOST_HELD = 500;

let latestSpreadMs = 0;
const heard = new Set<string>();

/** How long a page should leave between refreshes, given how many others are open. */
export function crowdGapMs(): number {
  return latestSpreadMs;
}

class Dispatcher {
  private held: [topic: string, detail: unknown][] = [];
  private timer: number | undefined;

  constructor() {
    document.addEventListener("visibilitychange", () => this.release());
  }

  add(topic: string, detail: unknown, spreadMs = 0): void {
    const isPrompt = !spreadMs || PROMPT_TOPICS.includes(topic);
    if (isPrompt && !document.hidden) return dispatch(topic, detail);
    if (this.held.push([topic, detail]) > MOST_HELD) this.held = [["resync", {}]];
    this.timer ??= window.setTimeout(() => this.release(), Math.random() * spreadMs);
  }

  private release(): void {
    this.timer = undefined;
    if (!document.hidden) for (const [topic, detail] of this.held.splice(0)) dispatch(topic, detail);
  }
}

class Live {
  private readonly dispatcher = new Dispatcher();
  private last = document.body.dataset.lastEvent ? Number(document.body.dataset.lastEvent) : null;
  private mode: Mode | null = null;
  private retryMs = FIRST_RETRY_MS;
  private polling = false;
  private ended = false;

  constructor(private readonly projectId: number) {}

  openSocket(): void {
    if (this.ended) return;
    const origin = location.origin.replace(/^http/, "ws");
    const socket = new WebSocket(`${origin}/ws/projects/${this.projectId}/${this.query()}`);
    // A dead connection can take minutes to report its own closing, so nothing waits for that.
    const giveUp = () => {
      clearTimeout(watchdog);
      socket.onmessage = socket.onclose = null;
      socket.close();
      this.fallBack();
    };
    let watchdog = setTimeout(giveUp, OPEN_TIMEOUT_MS);
    socket.onclose = giveUp;
    socket.onmessage = (message) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(giveUp, SILENCE_MS);
      this.retryMs = FIRST_RETRY_MS;
      this.take(JSON.parse(message.data), "socket");
    };
  }

  private fallBack(): void {
    if (this.mode === "socket") this.show("offline");
    void this.poll();
    // The jitter keeps every browser from returning at once after a restart.
    setTimeout(() => this.openSocket(), this.retryMs * (1 + Math.random() / 2));
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
  }

  private async poll(): Promise<void> {
    if (this.polling) return;
    this.polling = true;
    while (this.mode !== "socket" && !this.ended) {
      await this.pollOnce();
      await new Promise((resolve) => setTimeout(resolve, POLL_EVERY_MS));
    }
    this.polling = false;
  }

  private async pollOnce(): Promise<void> {
    const batch = await this.fetchBatch().catch(() => null);
    if (this.mode === "socket") return;
    if (batch) this.take(batch, "polling");
    else this.show("offline");
  }

  private async fetchBatch(): Promise<Batch | null> {
    const url = `/api/v1/projects/${this.projectId}/events/${this.query()}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) });
    this.ended = ACCESS_ENDED.includes(response.status);
    return response.ok ? response.json() : null;
  }

  private take(batch: Batch, mode: Mode): void {
    const reconnected = this.mode === "offline";
    // A socket that opens while polling repeats what the polls have brought since.
    const seen = this.last ?? 0;
    this.last = batch.resync ? batch.last : Math.max(seen, batch.last);
    this.show(mode);
    latestSpreadMs = batch.spread_ms ?? 0;
    for (const event of batch.events) if (event.id > seen) this.dispatcher.add(event.topic, event.data, batch.spread_ms);
    if (batch.resync || reconnected) this.dispatcher.add("resync", {}, batch.spread_ms);
  }

  private show(mode: Mode): void {
    this.mode = document.body.dataset.live = mode;
  }

  private query(): string {
    return this.last === null ? "" : `?after=${this.last}`;
  }
}

/** For what starts to listen late: whether the page, as it was sent, may already be outdated. */
export function hasHeard(...names: string[]): boolean {
  return names.some((name) => heard.has(name));
}

function dispatch(topic: string, detail: unknown): void {
  heard.add(`live:${topic}`);
  document.body.dispatchEvent(new CustomEvent(`live:${topic}`, { detail }));
}

export function connectLive(projectId: number): void {
  new Live(projectId).openSocket();
}
