/** Draws the page from what the phone knows. Only the open tab's form exists. */

import { partsOf } from "../lib/dom";
import { say } from "./controls";
import { EntryList } from "./entry-list";
import { ExtentForm } from "./forms/extent";
import { PhotosetForm } from "./forms/photoset";
import { ReadingForm } from "./forms/readings";
import { choice, leaveIfWalkedOff } from "./here";
import { drawNextLocation } from "./next-location";
import { correct, kit, phone, tell } from "./phone";
import { drawPlace } from "./place-panel";
import { drawPurpose } from "./purpose";
import type { Form } from "./types";
import { drawWarnings } from "./warnings";
import { moment } from "./words";

const FORMS: Record<string, () => Form> = {
  sand: () => new ReadingForm("sand"),
  pendulum: () => new ReadingForm("pendulum"),
  photos: () => new PhotosetForm(),
  extent: () => new ExtentForm(),
  entries: () => new EntryList(),
};
const part = partsOf(document.body);
const madeAt = part<HTMLInputElement>("made-at");
let form: Form | undefined;
let built = "";

export function startScreen(): void {
  addEventListener("hashchange", () => {
    if (phone.correcting && openTab() !== phone.correcting.kind) stopCorrecting();
    tell("change");
    if (openTab() === "photos") part("form").scrollIntoView();
    else scrollTo(0, 0);
  });
  part("cancel-correction").addEventListener("click", () => (location.hash = "entries"));
  madeAt.addEventListener("change", () => {
    if (phone.correcting && madeAt.value) phone.correcting.capturedAt = new Date(madeAt.value).toISOString();
  });
}

function stopCorrecting(): void {
  correct(undefined);
  choice.spot = undefined;
}

const openTab = () => (Object.hasOwn(FORMS, location.hash.slice(1)) ? location.hash.slice(1) : "sand");

export function draw(): void {
  drawWarnings();
  part("work").hidden = part("tabs").hidden = !phone.desk;
  say(part("project"), phone.desk?.kit.name ?? "RoadQA field");
  say(part("person"), phone.desk ? `${phone.desk.person_name} · roads and locations as of ${moment(phone.desk.kitAt)}` : "");
  buildForm();
  if (!phone.desk) return;
  part("type-chainage").hidden = kit().sites.length === 0;
  leaveIfWalkedOff();
  drawPlace();
  drawPurpose();
  drawNextLocation();
  form?.refresh();
}

function buildForm(): void {
  const wanted = phone.desk ? `${openTab()} ${phone.edition}` : "";
  if (wanted === built) return;
  built = wanted;
  form?.close?.();
  form = wanted ? FORMS[openTab()]() : undefined;
  part("form").replaceChildren(...(form?.content ?? []));
  document.body.dataset.tab = openTab();
  for (const link of part("tabs").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${openTab()}` ? "page" : null;
  drawCorrection();
}

function drawCorrection(): void {
  const entry = phone.correcting;
  part("correction").hidden = !entry;
  if (!entry) return;
  say(part("refusal"), entry.refusal ?? "");
  const made = new Date(entry.capturedAt);
  madeAt.value = new Date(made.getTime() - made.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
