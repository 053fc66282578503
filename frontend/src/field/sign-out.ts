/** Signing out, on any page, takes projects and names off the device. Unsent work is never removed. */

import { counted } from "../lib/numbers";
import { readAll, tabs, write } from "./store";

const SIGN_OUT = "/accounts/logout/";

export function forgetAtSignOut(): void {
  document.addEventListener("submit", async (event) => {
    const form = event.target as HTMLFormElement;
    if (form.getAttribute("action") !== SIGN_OUT) return;
    event.preventDefault();
    // A browser that has no storage has nothing to forget, and must still sign out.
    if (await forget().catch(() => true)) form.submit();
  });
}

async function forget(): Promise<boolean> {
  const waiting = (await readAll("entries")).length;
  const warning = `This device holds ${counted(waiting, "unsent field record")}. Each waits until whoever made it signs in again. Sign out?`;
  if (waiting && !confirm(warning)) return false;
  tabs().postMessage("signed-out");
  await write(({ desks }) => desks.clear());
  return true;
}
