/** A long form that came back refused opens at its first fault. */
export default function firstFault(form: HTMLElement): void {
  const fault = form.querySelector<HTMLElement>('input[aria-invalid="true"], select[aria-invalid="true"]');
  fault?.scrollIntoView({ block: "center" });
  fault?.focus({ preventScroll: true });
}
