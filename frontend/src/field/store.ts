/** The phone's own database. A write is on the disk before it resolves, and other tabs hear of it. */

const NAMES = ["desks", "entries", "drafts", "photos"] as const;
type Name = (typeof NAMES)[number];
export type Stores = Record<Name, IDBObjectStore>;

let opened: Promise<IDBDatabase> | undefined;
let channel: BroadcastChannel | undefined;

export function tabs(): BroadcastChannel {
  return (channel ??= new BroadcastChannel("roadqa-field"));
}

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function open(): Promise<IDBDatabase> {
  const request = indexedDB.open("roadqa-field", 1);
  request.onupgradeneeded = () => NAMES.forEach((name) => request.result.createObjectStore(name));
  const database = await settled(request);
  // A phone may close it behind a page that is in the background.
  database.onclose = () => (opened = undefined);
  return database;
}

async function begin(mode: IDBTransactionMode): Promise<IDBTransaction> {
  try {
    return (await (opened ??= open())).transaction([...NAMES], mode, { durability: "strict" });
  } catch (error) {
    opened = undefined;
    throw error;
  }
}

export async function read<T>(name: Name, key: IDBValidKey): Promise<T | undefined> {
  return settled((await begin("readonly")).objectStore(name).get(key));
}

export async function readAll<T>(name: Name): Promise<T[]> {
  return settled((await begin("readonly")).objectStore(name).getAll());
}

/** All of it happens, or none. */
export async function write(change: (stores: Stores) => void): Promise<void> {
  const transaction = await begin("readwrite");
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
    try {
      change(Object.fromEntries(NAMES.map((name) => [name, transaction.objectStore(name)])) as Stores);
    } catch (error) {
      reject(error);
      transaction.abort();
    }
  });
  tabs().postMessage("changed");
}

/** Changes a row only if it is still there, so that what another tab removed stays removed. */
export function amend<T>(store: IDBObjectStore, key: IDBValidKey, changed: (row: T) => T): void {
  const request = store.get(key);
  request.onsuccess = () => request.result && store.put(changed(request.result), key);
}

/** A UUID's 32 digits. `crypto.randomUUID` is missing on a page without HTTPS. */
export function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
