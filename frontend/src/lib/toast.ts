import { element } from "./dom";

const SHOWN_MS = 7000;

export function toast(message: string): void {
  const note = element("p", { class: "toast" }, message);
  document.getElementById("toasts")?.append(note);
  setTimeout(() => note.remove(), SHOWN_MS);
}
