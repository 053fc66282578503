import { getJson } from "../lib/api";
import { toast } from "../lib/toast";

/** Asks before it downloads, because a browser would save a refusal as if it were the file. */
export default function exportMenu(menu: HTMLElement): void {
  const crs = menu.querySelector<HTMLInputElement>('[data-part="crs"]')!;
  // It is none of the surrounding form's filters.
  crs.addEventListener("change", (event) => event.stopPropagation());
  for (const button of menu.querySelectorAll<HTMLElement>("[data-download]")) {
    button.addEventListener("click", () => {
      const query = new URLSearchParams(menu.dataset.query ?? location.search);
      query.set("crs", crs.value);
      const href = `/api/v1/projects/${document.body.dataset.projectId}/${button.dataset.download}?${query}`;
      getJson(`${href}&check=yes`).then(
        () => Object.assign(document.createElement("a"), { href, download: "" }).click(),
        (error: Error) => toast(error.message),
      );
    });
  }
}
