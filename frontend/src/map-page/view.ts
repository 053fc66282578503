/** Everything that the page is showing, kept in its address so that a link repeats it. */

export const FILTERS = ["method", "lane", "wheel_path", "mix", "date_from", "date_to"] as const;

type Name = (typeof FILTERS)[number] | "quantity" | "site" | "span" | "strip" | "at" | "view" | "sort" | "page" | "test";
export type Changes = Partial<Record<Name, string | number | null>>;

// Browsers limit how often a page may rewrite its address.
const WRITE_DELAY_MS = 200;

export class View {
  private readonly query = new URLSearchParams(location.search);
  private writing = 0;

  constructor(private readonly changed: () => void) {}

  get(name: Name): string {
    return this.query.get(name) ?? "";
  }

  /** A whole number above zero, or null for anything else that an address may hold. */
  id(name: Name): number | null {
    return /^[1-9]\d{0,8}$/.test(this.get(name)) ? Number(this.get(name)) : null;
  }

  numbers(name: Name, count: number): number[] | null {
    const numbers = this.get(name).split("_").map(Number.parseFloat);
    return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
  }

  set(changes: Changes): void {
    this.note(changes);
    this.changed();
  }

  /** Records what is already on the screen. */
  note(changes: Changes): void {
    for (const [name, value] of Object.entries(changes)) {
      if (value === null || value === "") this.query.delete(name);
      else this.query.set(name, String(value));
    }
    clearTimeout(this.writing);
    this.writing = setTimeout(() => this.write(), WRITE_DELAY_MS);
  }

  private write(): void {
    const search = this.query.toString();
    history.replaceState(null, "", search ? `?${search}` : location.pathname);
  }
}
