/** The field page. It is a bundle of its own, small enough to keep on a phone. */

import "./field.css";
import { partsOf } from "../lib/dom";
import { startChainageDialog } from "./chainage-dialog";
import { say } from "./controls";
import { followGps } from "./gps";
import { leaveAfterEntry } from "./here";
import { startNextLocation } from "./next-location";
import { checkStorage, load, on, phone, tell } from "./phone";
import { startPlacePanel } from "./place-panel";
import { startPurpose } from "./purpose";
import { draw, startScreen } from "./screen";
import { sendWaiting, stopSending } from "./sending";
import { tabs } from "./store";

const BUSY_RETRY_MS = 10_000;
const IDLE_RETRY_MS = 120_000;
const SAVED_NOTE_MS = 3000;
const saved = partsOf(document.body)("saved");
let triedAt = 0;

function send(): void {
  triedAt = Date.now();
  void sendWaiting();
}

function sendWhenDue(): void {
  const isBusy = !phone.desk || phone.entries.some((entry) => !entry.refusal) || phone.desk.receipts.some((receipt) => receipt.is_analysing);
  if (!document.hidden && Math.abs(Date.now() - triedAt) > (isBusy ? BUSY_RETRY_MS : IDLE_RETRY_MS)) send();
}

function afterSaving(): void {
  leaveAfterEntry();
  say(saved, "Saved on this phone");
  setTimeout(() => say(saved, ""), SAVED_NOTE_MS);
  scrollTo(0, 0);
  void checkStorage();
  send();
  tell("change");
}

async function keepPageOnPhone(): Promise<void> {
  if (!navigator.serviceWorker) return;
  const registration = await navigator.serviceWorker.register("worker.js").catch(() => navigator.serviceWorker.getRegistration());
  // Offline or signed out, the check for an upgrade fails and the kept page goes on working.
  registration?.update().catch(() => undefined);
  phone.isUncached = !registration;
  const installing = registration?.active ? null : registration?.installing;
  installing?.addEventListener("statechange", () => (phone.isUncached = installing.state === "redundant"));
}

async function start(): Promise<void> {
  await load(true);
  followGps(draw);
  tabs().onmessage = ({ data }) => (data === "signed-out" ? stopSending() : void load(true));
  addEventListener("online", send);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    stopSending(false);
    void load().then(send);
  });
  setInterval(sendWhenDue, 1000);
  send();
  void checkStorage();
  void keepPageOnPhone();
}

on("change", draw);
on("saved", afterSaving);
startScreen();
startPlacePanel();
startPurpose();
startChainageDialog();
startNextLocation();
start().catch(() => {
  phone.storageFault = "This browser lets the page keep nothing. Leave private browsing, or allow this site to store data.";
  draw();
});
