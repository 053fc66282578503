/** Numbers, times and dates as the server's pages write them, whatever the browser's language. */

export function grouped(value: number, digits?: Intl.NumberFormatOptions): string {
  return value.toLocaleString("en-GB", digits);
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function clock(seconds: number): string {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function dateText(date: string | null | undefined): string {
  return date ? new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" }) : "";
}
