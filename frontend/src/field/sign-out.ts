/** Signing out, on any page, takes projects and names off the device. Unsent work is never removed. */

import { counted } from "../lib/numbers";
import { readAll, tabs, write } from "./store";

const SIGN_OUT = "/accounts/logout/";
const HOLDER = "field-person";

/** So that every other page can tell, without opening the database. */
export function noteHolder(person: number): void {
  localStorage.setItem(HOLDER, String(person));
}

export function forgetAtSignOut(): void {
  forgetIfSomeoneElse().catch(() => undefined);
  document.addEventListener("submit", async (event) => {
    const form = event.target as HTMLFormElement;
    if (form.getAttribute("action") !== SIGN_OUT) return;
    event.preventDefault();
    // A browser that has no storage has nothing to forget, and must still sign out.
    if (await forget().catch(() => true)) form.submit();
  });
}

/** After a session has expired, the next person must not record in the last one's name. */
async function forgetIfSomeoneElse(): Promise<void> {
  const [holder, { person }] = [localStorage.getItem(HOLDER), document.body.dataset];
  if (holder && person && holder !== person) await clearDesks();
}

async function clearDesks(): Promise<void> {
  await write(({ desks }) => desks.clear());
  localStorage.removeItem(HOLDER);
}

async function forget(): Promise<boolean> {
  const waiting = (await readAll("entries")).length;
  const warning = `This device holds ${counted(waiting, "unsent field record")}. Each waits until whoever made it signs in again. Sign out?`;
  if (waiting && !confirm(warning)) return false;
  tabs().postMessage("signed-out");
  await clearDesks();
  return true;
}
