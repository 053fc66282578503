/** Gives what is chosen a class with one click. */

import { sendJson } from "../api";
import { element, type Parts } from "../dom";
import { toast } from "../toast";
import type { Desk, Label, Scope, SurfaceClass } from "./desk";
import { swatched } from "./looks";

export function offerLabelling(part: Parts, desk: Desk, addresses: { labels: string; classes: string }): void {
  const write = async (address: string, body: object) => {
    desk.drive.labels = await sendJson<Label[]>(address, body);
    part<HTMLSelectElement>("colouring").value = "label";
    desk.tell("labels");
  };
  const label = async (surface: number | null) => write(addresses.labels, { surface, ...chosen(desk) });
  const report = (work: Promise<void>) => void work.catch((error: Error) => toast(error.message));

  let offered = "";
  desk.watch(["labels"], () => {
    // Buttons that stay keep the focus.
    if (offered === (offered = JSON.stringify(desk.classes))) return;
    const buttons = [...desk.classes, null].map((surface) => {
      const button = element("button", { type: "button", class: "button small" }, ...(surface ? swatched(surface) : ["No label"]));
      button.addEventListener("click", () => report(label(surface?.id ?? null)));
      return button;
    });
    part("class-buttons").replaceChildren(...(desk.classes.length ? buttons : []));
  });

  const form = part<HTMLFormElement>("new-class");
  const addAndLabel = async (name: string) => {
    const known = desk.classes.find((each) => each.name.toLowerCase() === name.toLowerCase());
    const surface = known ?? (await sendJson<SurfaceClass>(addresses.classes, { name }));
    desk.classes = [...desk.classes.filter(({ id }) => id !== surface.id), surface].sort((a, b) => a.id - b.id);
    form.reset();
    await label(surface.id);
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    report(addAndLabel(String(new FormData(form).get("name")).trim()));
  });
  part("from-mixes").addEventListener("click", () => report(write(`${addresses.labels}mixes/`, {})));
  offerScopes(part, desk);
}

function chosen({ scope, section, stretch }: Desk): object {
  if (scope !== "stretch") return { [scope]: section[scope] };
  if (!stretch) throw new Error("Choose the stretch first, by its two ends.");
  return { start_s: stretch[0], end_s: stretch[1] };
}

function offerScopes(part: Parts, desk: Desk): void {
  const ends = ["from", "to"].map((name) => part<HTMLInputElement>(name));
  part("scope").addEventListener("change", (event) => {
    desk.scope = (event.target as HTMLInputElement).value as Scope;
    desk.tell("choice");
  });
  part("stretch").addEventListener("change", () => ends.every((end) => end.value) && desk.chooseStretch(ends[0].valueAsNumber, ends[1].valueAsNumber));
  desk.watch(["choice"], () => {
    part("scope").querySelector<HTMLInputElement>(`[value="${desk.scope}"]`)!.checked = true;
    ends.forEach((end, index) => (end.value = (desk.chosenSpans.length === 1 && desk.chosenSpans[0][index].toFixed(1)) || ""));
  });
}
