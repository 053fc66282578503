/** What has not been sent and why, and what became of the rest. */

import { element } from "../lib/dom";
import { button, notice } from "./controls";
import { choice } from "./here";
import { correct, keep, KINDS, load, phone, removeFrom, tell } from "./phone";
import { sendWaiting } from "./sending";
import type { Entry, Form, Kind, Receipt } from "./types";
import { fullPlace, moment } from "./words";

export const unfinished = () => (Object.keys(KINDS) as Kind[]).filter((kind) => phone.drafts[kind]?.isBegun);

export class EntryList implements Form {
  private readonly root = element("div", { class: "stack" });
  readonly content = [this.root];
  private drawn = "";

  refresh(): void {
    const { entries, desk, link, sendingKey, delays, isPersistent } = phone;
    const state = JSON.stringify([entries, desk!.receipts, link, sendingKey, delays, isPersistent, unfinished()]);
    if (state === this.drawn) return;
    this.drawn = state;
    const waiting = [...entries.map(waitingRow), ...unfinished().map(unfinishedRow)];
    const sent = desk!.receipts.length ? [element("h2", {}, "Sent"), list("Sent", desk!.receipts.map(sentRow))] : [];
    this.root.replaceChildren(element("h2", {}, "Not sent"), ...(waiting.length ? [list("Not sent", waiting)] : [element("p", {}, "Nothing is waiting.")]), ...advice(), ...sent);
  }
}

const list = (name: string, rows: Node[]) => element("ul", { class: "entries", "aria-label": name }, ...rows);
const tag = (look: string, text: string) => element("span", { class: `tag ${look}` }, text);
const heading = (title: Node | string, state: Node) => element("div", { class: "line" }, element("strong", {}, title), state);

function advice(): Node[] {
  if (!phone.entries.some((entry) => !entry.refusal)) return [];
  const risk = "The browser may clear these if the phone fills up. Installing this page guards against that.";
  return [button("Send now", sendWaiting), element("p", { class: "aside" }, `They go by themselves while this page is open and has a signal. ${phone.isPersistent ? "" : risk}`)];
}

function waitingRow(entry: Entry): HTMLElement {
  const isSending = entry.key === phone.sendingKey && phone.link === "online";
  const state = entry.refusal ? tag("bad", "Refused") : tag("warn", isSending ? "Sending" : "Waiting");
  const facts = [entry.spot && fullPlace(entry.spot), moment(entry.capturedAt)].filter(Boolean).join(" · ");
  const row = element("li", {}, heading(entry.title, state), element("p", {}, facts));
  if (entry.refusal) row.append(notice("bad", entry.refusal), element("div", { class: "pair" }, button("Correct", () => open(entry), "primary"), button("Discard", () => discard(entry))));
  else if (phone.delays[entry.key]) row.append(notice("warn", `${phone.delays[entry.key]} It will be tried again.`));
  return row;
}

function unfinishedRow(kind: Kind): HTMLElement {
  return element("li", {}, heading(element("a", { href: `#${kind}` }, KINDS[kind]), tag("warn", "Unfinished")));
}

function sentRow(receipt: Receipt): HTMLElement {
  const state = receipt.problem ? tag("bad", "No result") : tag("good", receipt.is_analysing ? "Analysing" : "Sent");
  const row = element("li", {}, heading(element("a", { href: receipt.url }, receipt.summary), state), element("p", {}, moment(receipt.captured_at)));
  if (receipt.problem) row.append(notice("bad", receipt.problem));
  return row;
}

function open(entry: Entry): void {
  correct(entry);
  Object.assign(choice, { spot: entry.spot, lane: undefined, wheelPath: "" });
  location.hash = entry.kind;
  tell("change");
}

async function discard(entry: Entry): Promise<void> {
  if (!confirm(`Discard “${entry.title}”? It was never recorded, and cannot be brought back.`)) return;
  await keep((stores) => removeFrom(stores, entry));
  await load();
}
