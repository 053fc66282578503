/** Chooses the browser's own time zone in a list of them. */
export default function timeZone(list: HTMLElement): void {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const option of (list as HTMLSelectElement).options) {
    if (option.value === zone) option.selected = true;
  }
}
