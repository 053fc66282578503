/**
 * A project's live events, over a socket or, where that is blocked, by polling.
 *
 * Each event is dispatched on the body as `live:<topic>`, with its data as the detail.
 * `live:resync` means that events may have been missed, so what is shown should be fetched anew.
 */

interface Batch {
  events: { id: number; topic: string; data: unknown }[];
  last: number;
  resync: boolean;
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

class Live {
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
    for (const event of batch.events) if (event.id > seen) dispatch(event.topic, event.data);
    if (batch.resync || reconnected) dispatch("resync", {});
  }

  private show(mode: Mode): void {
    this.mode = document.body.dataset.live = mode;
  }

  private query(): string {
    return this.last === null ? "" : `?after=${this.last}`;
  }
}

function dispatch(topic: string, detail: unknown): void {
  document.body.dispatchEvent(new CustomEvent(`live:${topic}`, { detail }));
}

export function connectLive(projectId: number): void {
  new Live(projectId).openSocket();
}
