/** Keeps one project's field page on the phone: the page and its files, and never any data.

The server puts `SHELL` ahead of this. It imports nothing, so that it runs as a plain script. */

interface Lasting extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const worker = self as unknown as {
  SHELL: { version: string; files: string[] };
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(name: string, listener: (event: Lasting) => void): void;
};
const pagePath = new URL(worker.registration.scope).pathname;
const cacheName = `${pagePath} ${worker.SHELL.version}`;
const keptPaths = [pagePath, ...worker.SHELL.files];

/** All or nothing. A redirect would be the sign-in page. */
async function install(): Promise<void> {
  const cache = await caches.open(cacheName);
  await cache.addAll(keptPaths.map((path) => new Request(path, { cache: "reload", redirect: "error" })));
  await worker.skipWaiting();
}

async function dropOlderVersions(): Promise<void> {
  for (const name of await caches.keys()) {
    if (name.startsWith(`${pagePath} `) && name !== cacheName) await caches.delete(name);
  }
  await worker.clients.claim();
}

/** From the phone first, since a weak signal is slower to fail than none. */
async function kept(path: string, request: Request): Promise<Response> {
  return (await caches.match(path, { cacheName, ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderVersions()));
worker.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.method === "GET" && keptPaths.includes(pathname)) event.respondWith(kept(pathname, event.request));
});
