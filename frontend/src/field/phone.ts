/** What the page knows, and every change to what waits on the phone. */

import { Road } from "../lib/map/road";
import { newKey, read, readAll, type Stores, write } from "./store";
import type { Desk, Draft, Entry, Kind, Kit, Spot } from "./types";

export const KINDS: Record<Kind, string> = { sand: "Sand patch", pendulum: "Pendulum", photos: "Photos", extent: "Layer" };
const LOW_ROOM_BYTES = 100 * 1024 ** 2;

export const phone = {
  project: Number(document.body.dataset.project),
  desk: undefined as Desk | undefined,
  roads: [] as Road[],
  entries: [] as Entry[],
  /** Unsent entries that this page may not send: other people's, and other projects' by id. */
  othersCount: 0,
  otherProjects: [] as number[],
  drafts: {} as Partial<Record<Kind, Draft>>,
  correcting: undefined as Entry | undefined,
  link: "unknown" as "unknown" | "online" | "away" | "busy" | "signed-out" | "denied",
  sendingKey: "",
  /** By key, the fault of the server that an entry last met. */
  delays: {} as Record<string, string>,
  storageFault: "",
  isLowOnRoom: false,
  isPersistent: true,
  isUncached: false,
  /** Goes up when the open form must be built again. */
  edition: 0,
};

const events = new EventTarget();
type Happening = "change" | "saved";
export const on = (name: Happening, listener: () => void) => events.addEventListener(name, listener);
export const tell = (name: Happening) => void events.dispatchEvent(new Event(name));
export const kit = (): Kit => phone.desk!.kit;
export const roadOf = (id?: number | null) => phone.roads.find((road) => road.id === id);

const draftKey = (kind: string, person = phone.desk!.person) => [phone.project, person, kind];
const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/** Drafts in memory are newer than the stored ones, unless another tab has written. */
export async function load(withDrafts = false): Promise<void> {
  const [desk, all] = await Promise.all([read<Desk>("desks", phone.project), readAll<Entry>("entries")]);
  const isNewPerson = desk?.person !== phone.desk?.person;
  if (withDrafts || isNewPerson) takeDrafts(desk ? await storedDrafts(desk.person) : {});
  if (isNewPerson || (desk?.kitAt !== phone.desk?.kitAt && !same(desk?.kit, phone.desk?.kit))) {
    phone.roads = desk?.kit.sites.map((site) => new Road(site)) ?? [];
    phone.edition++;
  }
  phone.desk = desk;
  takeEntries(all);
  tell("change");
}

async function storedDrafts(person: number): Promise<typeof phone.drafts> {
  const drafts: typeof phone.drafts = {};
  for (const kind of Object.keys(KINDS) as Kind[]) drafts[kind] = await read<Draft>("drafts", draftKey(kind, person));
  return drafts;
}

function takeDrafts(drafts: typeof phone.drafts): void {
  if (!same(drafts, phone.drafts)) phone.edition++;
  phone.drafts = drafts;
}

function takeEntries(all: Entry[]): void {
  const own = all.filter((entry) => entry.person === phone.desk?.person);
  const here = own.filter((entry) => entry.project === phone.project);
  phone.entries = here.sort((one, other) => one.capturedAt.localeCompare(other.capturedAt));
  phone.othersCount = all.length - own.length;
  phone.otherProjects = [...new Set(own.map((entry) => entry.project))].filter((id) => id !== phone.project);
  if (phone.correcting && !here.some((entry) => entry.key === phone.correcting!.key)) correct(undefined);
}

export function correct(entry: Entry | undefined): void {
  phone.correcting = structuredClone(entry);
  phone.edition++;
}

export function draftOf(kind: Kind): Draft {
  return phone.correcting?.kind === kind ? phone.correcting.draft : (phone.drafts[kind] ?? {});
}

/** False if the phone could not keep it. */
export async function keepDraft(kind: Kind, draft: Draft, also?: (stores: Stores) => void): Promise<boolean> {
  if (phone.correcting?.kind === kind) {
    phone.correcting.draft = draft;
    return true;
  }
  const isKept = await keep((stores) => {
    stores.drafts.put(draft, draftKey(kind));
    also?.(stores);
  });
  if (isKept) phone.drafts[kind] = draft;
  tell("change");
  return isKept;
}

interface Made {
  title: string;
  spot?: Spot;
  body: Entry["body"];
  draft: Draft;
  /** What stays in the form for the next one. */
  next: Draft;
}

/** The entry appears and its draft goes in one step. A correction keeps its key and its time. */
export async function saveEntry(kind: Kind, { next, ...made }: Made): Promise<void> {
  const earlier = phone.correcting?.kind === kind ? phone.correcting : undefined;
  const capturedAt = earlier?.capturedAt ?? made.draft.capturedAt ?? new Date().toISOString();
  const entry: Entry = { ...made, key: earlier?.key ?? newKey(), project: phone.project, person: phone.desk!.person, kind, capturedAt };
  const isKept = await keep(({ entries, drafts }) => {
    entries.put(entry, entry.key);
    if (!earlier) drafts.put(next, draftKey(kind));
  });
  if (!isKept) return tell("change");
  if (!earlier) phone.drafts[kind] = next;
  correct(undefined);
  await load();
  tell("saved");
}

export function removeFrom({ entries, photos }: Stores, entry: Entry): void {
  entries.delete(entry.key);
  for (const photo of entry.draft.photos ?? []) photos.delete(photo.id);
}

export async function keep(change: (stores: Stores) => void): Promise<boolean> {
  try {
    await write(change);
    phone.storageFault = "";
  } catch (error) {
    const isFull = (error as Error | null)?.name === "QuotaExceededError";
    phone.storageFault = isFull
      ? "Not saved: this phone is full. Send what is waiting or free some space, then try again."
      : "Not saved: this phone's storage failed. Try again, and if it still fails, write the entry down.";
  }
  return !phone.storageFault;
}

export async function checkStorage(): Promise<void> {
  if (!navigator.storage) return;
  const { quota = Infinity, usage = 0 } = await navigator.storage.estimate();
  phone.isLowOnRoom = quota - usage < LOW_ROOM_BYTES;
  phone.isPersistent = (await navigator.storage.persisted()) || (await navigator.storage.persist());
  tell("change");
}
