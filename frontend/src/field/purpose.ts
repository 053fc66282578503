/** What a test is for, which decides whether it counts for a lot. The choice holds until changed. */

import { partsOf } from "../lib/dom";
import { type Choices, offer } from "./controls";
import { phone } from "./phone";

const PURPOSES: Choices = [
  ["control", "Contractor control test"],
  ["acceptance", "Acceptance test"],
  ["referee", "Referee test"],
  ["trial", "Trial"],
];
const list = partsOf(document.body)<HTMLSelectElement>("purpose");
const noteName = () => `field-purpose-${phone.project}-${phone.desk!.person}`;

function chosen(): string {
  const kept = phone.correcting ? (phone.correcting.body.purpose as string | undefined) : localStorage.getItem(noteName());
  return kept || phone.desk!.purpose || "";
}

export const saidPurpose = () => (chosen() ? { purpose: chosen() } : {});

export function startPurpose(): void {
  list.addEventListener("change", () => {
    if (phone.correcting) phone.correcting.body.purpose = list.value;
    else localStorage.setItem(noteName(), list.value);
  });
}

export function drawPurpose(): void {
  offer(list, phone.desk!.purpose ? PURPOSES : [["", "Purpose not stated"], ...PURPOSES], chosen());
}
