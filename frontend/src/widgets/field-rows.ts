/** Adds rows to a Django formset. A row that is taken off the page counts as empty. */
export default function fieldRows(root: HTMLElement): void {
  const total = root.querySelector<HTMLInputElement>('[name$="-TOTAL_FORMS"]')!;
  const template = root.querySelector("template")!;
  const add = root.querySelector<HTMLElement>("[data-add-row]")!;

  add.addEventListener("click", () => {
    template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__prefix__", total.value));
    total.value = String(Number(total.value) + 1);
    template.previousElementSibling!.querySelector("input")!.focus();
  });
  root.addEventListener("click", (event) => {
    const row = (event.target as Element).closest("[data-remove-row]")?.parentElement;
    if (!row) return;
    row.remove();
    add.focus();
  });
}
