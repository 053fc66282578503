/** The count of what is not sent, and whatever stands in its way. Both are always in view. */

import { element, partsOf } from "../lib/dom";
import { counted } from "../lib/numbers";
import { notice, say } from "./controls";
import { unfinished } from "./entry-list";
import { phone } from "./phone";
import type { Receipt } from "./types";

type Warning = [look: string, text: string, link?: string, address?: string];

const part = partsOf(document.body);
const SIGN_IN = `/accounts/login/?next=${location.pathname}`;
const SEEN = `field-failures-seen-${phone.project}`;
let drawn = "";

export function drawWarnings(): void {
  const count = phone.desk ? phone.entries.length : phone.othersCount;
  const begun = unfinished().length;
  say(part("unsent"), count ? `${count} not sent` : begun ? `${begun} unfinished` : "All sent");
  part("unsent").className = `tag ${phone.entries.some((entry) => entry.refusal) ? "bad" : count || begun ? "warn" : "good"}`;
  part("unsent").hidden = !phone.desk && !count;
  part("away").hidden = phone.link !== "away";
  const warnings = [...aboutAccess(), ...aboutEntries(), ...aboutThePhone()];
  if (JSON.stringify(warnings) === drawn) return;
  drawn = JSON.stringify(warnings);
  part("warnings").replaceChildren(...warnings.map(([look, text, link, href]) => notice(look, text, ...(href ? [" ", element("a", { href }, link!)] : []))));
}

function aboutAccess(): Warning[] {
  if (phone.link === "denied") return [["bad", "You may not record in this project. Ask one of its managers.", "Projects", "/"]];
  if (phone.link === "signed-out") return [["warn", phone.desk ? "You are signed out. Go on recording: nothing is lost." : "You are signed out.", "Sign in", SIGN_IN]];
  if (phone.link === "busy") return [["warn", "The server is busy. Sending goes on by itself in a minute or so."]];
  if (phone.desk) return [];
  return [["", phone.link === "away" ? "Open this page once with a signal, signed in. It then works without one." : "Getting the project ready for work with no signal…"]];
}

function aboutEntries(): Warning[] {
  const refused = phone.entries.filter((entry) => entry.refusal).length;
  const failed = unseenFailure();
  const warnings: Warning[] = phone.otherProjects.map((id) => ["warn", "You have unsent entries in another project.", "Open it", `/projects/${id}/field/`]);
  if (location.hash !== "#entries" && !phone.correcting) {
    if (refused) warnings.push(["bad", `The server refused ${counted(refused, "record")}.`, "See why", "#entries"]);
    if (failed) warnings.push(["bad", `${failed.summary} gave no result.`, "See why", "#entries"]);
  }
  if (phone.othersCount) warnings.push(["warn", `This phone holds ${counted(phone.othersCount, "record")} that only whoever made them can send, by signing in here.`]);
  return warnings;
}

/** A photoset with no result is news until the list of entries has been looked at. */
function unseenFailure(): Receipt | undefined {
  const failures = phone.desk?.receipts.filter((receipt) => receipt.problem) ?? [];
  if (failures.length && location.hash === "#entries") localStorage.setItem(SEEN, failures.map(({ key }) => key).join());
  return failures.find(({ key }) => !localStorage.getItem(SEEN)?.includes(key));
}

function aboutThePhone(): Warning[] {
  if (phone.storageFault) return [["bad", phone.storageFault]];
  if (!isSecureContext) return [["warn", "Without HTTPS there is no GPS, and this page will not open with no signal.", "Set up this phone", "/phone/"]];
  if (phone.isUncached) return [["warn", "This page is not yet kept on the phone, so it will not open with no signal.", "Set up this phone", "/phone/"]];
  return phone.isLowOnRoom ? [["warn", "This phone is nearly full. Send what is waiting, or free some space."]] : [];
}
