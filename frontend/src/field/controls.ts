/** The page's large controls. */

import { element } from "../lib/dom";

/** It cannot be pressed again while its work goes on, as a glove's double tap would. */
export function button(label: string, work: () => unknown, look = ""): HTMLButtonElement {
  const made = element("button", { type: "button", class: look }, label);
  made.addEventListener("click", async () => {
    if (made.ariaBusy) return;
    made.ariaBusy = "true";
    try {
      await work();
    } finally {
      made.ariaBusy = null;
    }
  });
  return made;
}

export function labelled(label: string, control: HTMLElement): HTMLLabelElement {
  return element("label", {}, element("span", {}, label), control);
}

/** Text, because a browser's number box drops a decimal comma. */
export function numberBox(name: string, value = ""): HTMLInputElement {
  return element("input", { name, value, inputmode: "decimal", enterkeyhint: "next", autocomplete: "off" });
}

export type Choices = [value: string | number, label: string][];

/** Left alone if they are the same, so that an open list does not close. */
export function offer(select: HTMLSelectElement, choices: Choices, chosen = select.value): HTMLSelectElement {
  if (select.dataset.choices !== JSON.stringify(choices)) {
    select.dataset.choices = JSON.stringify(choices);
    select.replaceChildren(...choices.map(([value, label]) => new Option(label, String(value))));
  }
  const value = choices.some(([each]) => String(each) === chosen) ? chosen : String(choices[0]?.[0] ?? "");
  if (select.value !== value) select.value = value;
  return select;
}

/** Only on a change, so that a screen reader does not repeat it. */
export function say(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function notice(look: string, ...content: (Node | string)[]): HTMLElement {
  return element("p", { class: `notice ${look}` }, ...content);
}
