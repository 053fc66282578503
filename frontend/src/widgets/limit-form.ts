/** Gives each bound its quantity's unit, and hides the fields that the other choices rule out. */

export default function limitForm(root: HTMLElement): void {
  const form = root as HTMLFormElement;
  const units: Record<string, [unit: string, decimals: number]> = JSON.parse(form.dataset.units!);
  const control = (name: string) => form.elements.namedItem(name) as HTMLInputElement;
  const labels = [...form.querySelectorAll<HTMLInputElement>("[data-in-unit]")].map((input) => [input.labels![0], input.labels![0].textContent] as const);
  const offer = (name: string, isWanted: boolean) => {
    control(name).disabled = !isWanted;
    control(name).closest<HTMLElement>(".field")!.hidden = !isWanted;
  };
  const show = () => {
    const [unit] = units[control("quantity").value] ?? [""];
    for (const [label, text] of labels) label.textContent = unit ? `${text} (${unit})` : text;
    offer("conversion", control("quantity").value === "mtd_mm");
    for (const name of ["intercept_mm", "slope"]) offer(name, !control("conversion").disabled && control("conversion").value === "own");
    offer("accepts_photosets", control("method").value === "photoset");
  };
  control("quantity").addEventListener("change", () => (control("decimals").value = String(units[control("quantity").value]?.[1] ?? 2)));
  form.addEventListener("change", show);
  show();
}
