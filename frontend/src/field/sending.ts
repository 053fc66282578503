/** Sends what waits. An entry leaves the phone only once the server has answered for its key. */

import { ApiError, getJson, sendJson } from "../lib/api";
import { uploadFile } from "../lib/intake/sending";
import { load, phone, removeFrom, tell } from "./phone";
import { noteHolder } from "./sign-out";
import { amend, read, readAll, write } from "./store";
import type { Desk, Entry, Kit, Photo, Receipt, Standing } from "./types";

const API = `/api/v1/projects/${phone.project}`;
const ANSWER_MS = 30_000;
const KIT_ANSWER_MS = 120_000;
const KIT_AGE_MS = 5 * 60_000;
const REFUSALS = [400, 413];
const openedAt = Date.now();
let isRunning = false;
let isAskedAgain = false;
let isStopped = false;
let notBefore = 0;

/** After a sign-out in another tab, whose session may outlast the news by a moment. */
export function stopSending(isStop = true): void {
  isStopped = isStop;
  if (isStop) phone.link = "signed-out";
}

export async function sendWaiting(): Promise<void> {
  isAskedAgain = isRunning;
  if (isRunning || isStopped || performance.now() < notBefore) return;
  isRunning = true;
  try {
    const person = await checkIn();
    await inTurn(() => sendAll(person));
  } catch (error) {
    await noteFailure(error);
  } finally {
    [isRunning, phone.sendingKey] = [false, ""];
  }
  await load();
  if (isAskedAgain) await sendWaiting();
}

/** Saves tabs from uploading the same photos. It is the key that keeps entries from doubling. */
async function inTurn(work: () => Promise<void>): Promise<void> {
  if (!navigator.locks) return work();
  await navigator.locks.request(API, { ifAvailable: true }, (lock) => lock && work());
}

/** Learns who is signed in, and gets a fresh CSRF token, before anything is sent. */
async function checkIn(): Promise<number> {
  const { csrf, ...standing } = await getJson<Standing & { csrf: string }>(`${API}/field/entries/`, AbortSignal.timeout(ANSWER_MS));
  document.body.dataset.csrf = csrf;
  const old = await read<Desk>("desks", phone.project);
  const desk = { ...(await currentKit(old)), ...standing };
  if (isStopped) throw new ApiError(401, "signed_out", "");
  phone.link = "online";
  if (JSON.stringify(desk) !== JSON.stringify(old)) {
    await write(({ desks }) => {
      if (old && old.person !== desk.person) desks.clear();
      desks.put(desk, phone.project);
    });
    noteHolder(desk.person);
  }
  await load();
  return desk.person;
}

async function currentKit(old?: Desk): Promise<Pick<Desk, "kit" | "kitAt">> {
  const kept = old && { kit: old.kit, kitAt: old.kitAt };
  if (kept && kept.kitAt >= Math.max(openedAt, Date.now() - KIT_AGE_MS)) return kept;
  try {
    return { kit: await getJson<Kit>(`${API}/field/kit/`, AbortSignal.timeout(KIT_ANSWER_MS)), kitAt: Date.now() };
  } catch (error) {
    if (!kept) throw error;
    return kept;
  }
}

async function sendAll(person: number): Promise<void> {
  const waiting = (await readAll<Entry>("entries")).filter((entry) => entry.project === phone.project && entry.person === person && !entry.refusal);
  // On a weak signal, a reading must not wait behind megabytes of photos.
  const rank = (entry: Entry) => `${Number(entry.kind === "photos")} ${entry.capturedAt}`;
  for (const entry of waiting.sort((one, other) => rank(one).localeCompare(rank(other)))) {
    phone.sendingKey = entry.key;
    tell("change");
    await sendOne(entry).catch((error) => setAside(entry, error));
    await load();
  }
}

async function sendOne(entry: Entry): Promise<void> {
  const photos: number[] = [];
  for (const photo of entry.draft.photos ?? []) photos.push(photo.upload ?? (await upload(entry, photo)));
  const place = entry.spot && { place: entry.spot.said, target: entry.spot.target };
  const body = { key: entry.key, person: entry.person, captured_at: entry.capturedAt, ...place, ...entry.body, ...(photos.length > 0 && { photos }) };
  const receipt = await sendJson<Receipt>(`${API}/field/entries/`, body, "POST", AbortSignal.timeout(ANSWER_MS));
  // A hotel's or a hotspot's sign-in page also answers 200.
  if (receipt?.key?.replaceAll("-", "") !== entry.key) throw new Error("The answer was not RoadQA's");
  await write((stores) => {
    removeFrom(stores, entry);
    amend<Desk>(stores.desks, phone.project, (desk) => withReceipt(desk, entry, receipt));
  });
}

function withReceipt(desk: Desk, entry: Entry, receipt: Receipt): Desk {
  if (desk.person !== entry.person) return desk;
  const receipts = [receipt, ...desk.receipts.filter((other) => other.key !== receipt.key)];
  return { ...desk, receipts, tested: [...desk.tested, entry.spot?.target ?? ""] };
}

async function upload(entry: Entry, photo: Photo): Promise<number> {
  const bytes = await read<ArrayBuffer>("photos", photo.id);
  if (!bytes) throw new ApiError(400, "lost_photo", "A photo is missing from this phone. Take the set again.");
  const file = new File([bytes], `field-${photo.id}.jpg`, { lastModified: 0 });
  const watcher = { signal: new AbortController().signal, onProgress: () => noteLink("online"), onWaiting: (isBusy: boolean) => noteLink(isBusy ? "busy" : "away") };
  photo.upload = await uploadFile(file, `${API}/uploads/`, watcher);
  if (!photo.upload) throw new Error("The answer was not RoadQA's");
  await write(({ entries }) => amend<Entry>(entries, entry.key, (stored) => ({ ...stored, draft: entry.draft })));
  return photo.upload;
}

/** A refusal waits for its correction. A fault of the server must not hold up the entries behind. */
async function setAside(entry: Entry, error: unknown): Promise<void> {
  if (error instanceof ApiError && [500, 507].includes(error.status)) {
    phone.delays[entry.key] = error.message;
    return;
  }
  if (!(error instanceof ApiError) || !REFUSALS.includes(error.status)) throw error;
  // The photos go again too, in case the server has lost them.
  const draft = { ...entry.draft, photos: entry.draft.photos?.map(({ id }) => ({ id })) };
  await write(({ entries }) => amend<Entry>(entries, entry.key, (stored) => ({ ...stored, draft, refusal: error.message })));
}

function noteLink(link: typeof phone.link): void {
  if (phone.link === link) return;
  phone.link = link;
  tell("change");
}

async function noteFailure(error: unknown): Promise<void> {
  if (error instanceof ApiError) notBefore = performance.now() + error.waitMs;
  const status = error instanceof ApiError && error.code !== "server" ? error.status : 0;
  const wasSending = phone.sendingKey !== "";
  if (status === 401 || (status === 403 && wasSending)) phone.link = "signed-out";
  else if (status === 429) phone.link = "busy";
  else phone.link = status === 403 || status === 404 ? "denied" : "away";
  if (phone.link === "denied") await write(({ desks }) => desks.delete(phone.project));
}
