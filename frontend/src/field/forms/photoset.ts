/** Five guided views of the frame. Each is kept on the phone as soon as it is taken. */

import { element } from "../../lib/dom";
import { button, notice, say } from "../controls";
import { askForPlace, needsPlace, spotHere } from "../here";
import { draftOf, keepDraft, kit, phone, saveEntry } from "../phone";
import { newKey } from "../store";
import { saidPurpose } from "../purpose";
import type { Form, Spot } from "../types";
import { Camera } from "./camera";
import { doubtAbout } from "./sharpness";

const VIEWS = ["above", "left", "right", "front", "back"] as const;
const SIDES = { left: "to the left", right: "to the right", front: "away from you", back: "towards you" };
const taken = () => draftOf("photos").photos ?? [];

export class PhotosetForm implements Form {
  readonly content: Node[];
  private readonly camera = new Camera(() => this.doWithoutCamera());
  private readonly steps = element("ol", { class: "views", "aria-hidden": "true" }, ...VIEWS.map((view) => element("li", {}, view)));
  private readonly guide = element("p", { class: "guide", role: "status" });
  private readonly finder = element("div", { class: "finder" }, this.camera.video, element("span", { class: "frame" }));
  private readonly doubt = notice("bad");
  private readonly shutter = button("", () => this.judge(this.camera.take()), "primary shutter");
  private readonly keepAnyway = button("Keep it anyway", () => this.add(this.doubted!), "quiet");
  private readonly file = element("input", { type: "file", accept: "image/*", capture: "environment", class: "unseen" });
  private readonly cameraApp = element("label", { class: "button quiet" }, "Use the camera app", this.file);
  private readonly save = button("", () => this.keep(), "primary");
  private readonly undo = button("Remove the last photo", () => this.removeLast(), "quiet");
  private doubted?: Blob;
  /** At the press of the button. After the camera app, GPS needs a moment to come back. */
  private pressedAt?: Spot;
  private isCameraOff = false;

  constructor() {
    this.doubt.role = "alert";
    this.camera.video.addEventListener("loadeddata", () => this.refresh());
    for (const control of [this.shutter, this.file]) control.addEventListener("click", () => (this.pressedAt = this.spot()));
    this.file.addEventListener("change", async () => {
      if (this.file.files![0]) await this.judge(Promise.resolve(this.file.files![0]));
      this.file.value = "";
    });
    this.content = [this.steps, this.guide, this.finder, this.doubt, this.shutter, this.save, element("div", { class: "pair" }, this.keepAnyway, this.undo, this.cameraApp)];
    if (!phone.correcting) this.camera.open();
  }

  refresh(): void {
    const [count, spot] = [taken().length, this.spot()];
    const [isWhole, lacksPlace] = [count >= VIEWS.length, !spot && needsPlace()];
    [...this.steps.children].forEach((step, index) => (step.className = index < count ? "done" : index === count ? "now" : ""));
    say(this.guide, isWhole ? "All five views are taken." : guidance(count));
    say(this.shutter, lacksPlace ? askForPlace() : `Take photo ${count + 1} of ${VIEWS.length}${this.doubted ? " again" : ""}`);
    say(this.save, spot ? `Save at ${spot.label}` : lacksPlace ? askForPlace() : "Save with no place");
    this.finder.hidden = this.shutter.hidden = isWhole || this.isCameraOff;
    this.shutter.disabled = lacksPlace || !this.camera.isReady;
    this.save.disabled = lacksPlace;
    this.cameraApp.hidden = isWhole;
    this.save.hidden = !isWhole;
    this.keepAnyway.hidden = !this.doubted;
    this.undo.hidden = count === 0 || Boolean(phone.correcting);
  }

  close(): void {
    this.camera.close();
  }

  /** Where the first photo was taken, since a person may have walked on before saving. */
  private spot() {
    return taken().length && !phone.correcting ? draftOf("photos").start : spotHere();
  }

  private doWithoutCamera(): void {
    this.isCameraOff = true;
    say(this.doubt, `The camera ${isSecureContext ? "is not allowed or is busy" : "needs HTTPS"}. Use the camera app for each view.`);
    this.refresh();
  }

  private async judge(taking: Promise<Blob>): Promise<void> {
    try {
      const photo = await taking;
      const doubt = await doubtAbout(photo);
      if (!doubt) return await this.add(photo);
      this.doubted = photo;
      say(this.doubt, doubt);
    } catch {
      say(this.doubt, "That gave no picture. Take it again.");
    }
    this.refresh();
  }

  private async add(photo: Blob): Promise<void> {
    const [id, bytes, spot] = [newKey(), await photo.arrayBuffer(), this.pressedAt ?? this.spot()];
    const capturedAt = taken().length ? draftOf("photos").capturedAt : new Date().toISOString();
    if (!spot && needsPlace()) return say(this.doubt, `The place was lost. ${askForPlace()}, and take it again.`);
    const draft = { photos: [...taken(), { id }], start: spot, capturedAt, isBegun: true };
    if (!(await keepDraft("photos", draft, ({ photos }) => photos.put(bytes, id)))) return say(this.doubt, phone.storageFault);
    this.doubted = this.pressedAt = undefined;
    say(this.doubt, "");
    this.refresh();
  }

  private async removeLast(): Promise<void> {
    const [kept, last] = [taken().slice(0, -1), taken().at(-1)!];
    await keepDraft("photos", { ...draftOf("photos"), photos: kept, isBegun: kept.length > 0 }, ({ photos }) => photos.delete(last.id));
  }

  private async keep(): Promise<void> {
    await saveEntry("photos", { title: `Photoset: ${taken().length} photos`, spot: this.spot(), body: saidPurpose(), draft: draftOf("photos"), next: {} });
  }
}

function guidance(count: number): string {
  const [height, shift] = kit().units === "us" ? ["10 to 12 in", "3 in"] : ["25 to 30 cm", "8 cm"];
  const view = VIEWS[count];
  if (view === "above") return `Fix the frame on dry, swept pavement, long side along the traffic. Hold the phone ${height} above it, with every black square in view.`;
  return `Move ${shift} ${SIDES[view]} from the middle, and tilt the phone to aim at the window. Keep your shadow off it.`;
}
