/** The import page: choose alignments and their coordinate system, see them, and save. */

import { ApiError, getJson, sendJson } from "../lib/api";
import { element, type Parts, partsOf } from "../lib/dom";
import { counted, grouped } from "../lib/numbers";
import { type Alignment, AlignmentRow, type Preview } from "../lib/roads/alignment-row";
import { CrsPicker } from "../lib/roads/crs-picker";
import { importMap, whereabouts } from "../lib/roads/import-map";

const NO_CRS = "none";
const ROWS_AT_ONCE = 100;

interface RoadFile {
  alignments: Alignment[];
  refusals: string[];
}

const reason = (error: unknown) => (error instanceof ApiError ? error.message : "The server cannot be reached. What you chose is still here.");

class ImportPage {
  private readonly rows: AlignmentRow[];
  private readonly picker: CrsPicker;
  private readonly most: number;
  private listed = ROWS_AT_ONCE;
  private previewing = 0;
  private previewedCrs = "";
  private draw?: (rows: AlignmentRow[]) => void;

  constructor(
    private readonly form: HTMLElement,
    private readonly part: Parts,
    alignments: Alignment[],
  ) {
    const sites = JSON.parse(form.dataset.sites!);
    this.most = Number(form.dataset.most);
    this.rows = alignments.map((each, index) => new AlignmentRow(each, index, sites, () => this.refresh()));
    this.rows[0].isChosen = this.rows.length === 1;
    this.picker = new CrsPicker(part, `${form.dataset.url}systems/`, () => {
      part<HTMLInputElement>("no-crs").checked = false;
      this.refresh();
    });
    if (alignments.some((each) => !each.crs)) void this.picker.propose();
    this.listen();
    this.refresh();
    void importMap(part("map"), (name) => this.toggle(name)).then((draw) => (this.draw = draw)(this.mapped));
  }

  private get crs(): string {
    return this.part<HTMLInputElement>("no-crs").checked ? NO_CRS : this.picker.code;
  }

  private get matching(): AlignmentRow[] {
    const words = this.part<HTMLInputElement>("search").value.toLowerCase().split(/\s+/);
    return this.rows.filter((row) => words.every((word) => row.alignment.name.toLowerCase().includes(word)));
  }

  private get chosen(): AlignmentRow[] {
    return this.rows.filter((row) => row.isChosen);
  }

  private get mapped(): AlignmentRow[] {
    return [...new Set([...this.chosen, ...this.matching])].slice(0, this.most);
  }

  private listen(): void {
    const on = (name: string, type: string, act: () => void) =>
      this.part(name).addEventListener(type, () => {
        act();
        this.refresh();
      });
    on("search", "input", () => (this.listed = ROWS_AT_ONCE));
    on("more", "click", () => (this.listed += ROWS_AT_ONCE));
    // Replacing a site's line is never swept up with the rest.
    on("all", "click", () => this.matching.forEach((row) => (row.isChosen ||= !row.replaces)));
    on("none", "click", () => this.rows.forEach((row) => (row.isChosen = false)));
    this.part("no-crs").addEventListener("change", () => this.refresh());
    this.part("search").addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    this.part("tools").hidden = this.rows.length < 2;
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.save();
    });
  }

  private toggle(name: string): void {
    const row = this.rows.find((each) => each.alignment.name === name)!;
    row.isChosen = !row.isChosen;
    this.refresh();
  }

  private refresh(): void {
    if (this.previewedCrs !== this.crs) for (const row of this.rows) row.preview = undefined;
    this.previewedCrs = this.crs;
    this.complain("");
    this.show();
    this.fetchPreviews().catch((error) => this.complain(reason(error)));
  }

  private async fetchPreviews(): Promise<void> {
    const [turn, wanted] = [++this.previewing, this.mapped.filter((row) => !row.preview)];
    if (!wanted.length) return;
    const body = { crs: this.crs, alignments: wanted.map((row) => row.alignment.name) };
    const previews = await sendJson<Preview[]>(`${this.form.dataset.url}preview/`, body);
    if (turn !== this.previewing) return;
    const byName = new Map(previews.map((preview) => [preview.name, preview]));
    for (const row of wanted) row.preview = byName.get(row.alignment.name);
    this.show();
  }

  private show(): void {
    const { chosen, part } = this;
    this.showList();
    this.draw?.(this.mapped);
    const obstacle = this.obstacle();
    const first = chosen[0] ?? this.mapped[0];
    const offMap = this.crs === NO_CRS ? [element("p", { class: "small muted" }, "It will have a strip chart, and no place on the map until it is given a line.")] : [];
    part("whereabouts").replaceChildren(...(first ? whereabouts(first) : []), ...(obstacle ? [obstacle] : offMap));
    part<HTMLButtonElement>("save").disabled = Boolean(obstacle);
    part("save").textContent = chosen.length ? `Import ${counted(chosen.length, "alignment")}` : "Import";
  }

  private showList(): void {
    const { matching, part } = this;
    const items = matching.slice(0, this.listed).map((row) => row.element());
    const { children } = part("list");
    // Putting the same rows back would take the focus from them.
    if (items.length !== children.length || items.some((item, index) => item !== children[index])) part("list").replaceChildren(...items);
    part("more").parentElement!.hidden = matching.length <= this.listed;
    const found = matching.length < this.rows.length ? `${grouped(matching.length)} found, ` : "";
    part("count").textContent = `${found}${grouped(this.chosen.length)} of ${grouped(this.rows.length)} chosen`;
  }

  private obstacle(): HTMLElement | null {
    const say = (text: string, look = "muted") => element("p", { class: look }, text);
    const considered = this.chosen.length ? this.chosen : this.mapped.slice(0, 1);
    if (this.chosen.length > this.most) return say(`Import up to ${counted(this.most, "alignment")} at a time.`, "notice warning");
    if (!this.crs && considered.some((row) => !row.alignment.crs)) return say("Choose the coordinate system, and the road appears on the map.");
    const problem = considered.find((row) => row.preview?.problem)?.preview?.problem;
    if (problem) return say(problem, "notice error");
    if (considered.some((row) => !row.preview)) return say("Placing the lines…");
    return this.chosen.length ? null : say("Tick the alignments to import, or click them on the map.");
  }

  private async save(): Promise<void> {
    const button = this.part<HTMLButtonElement>("save");
    button.disabled = true;
    try {
      const body = { crs: this.crs, sites: this.chosen.map((row) => row.choice()) };
      const sites = await sendJson<{ id: number }[]>(this.form.dataset.url!, body);
      location.assign(`${this.form.dataset.road}${sites.length === 1 ? `sites/${sites[0].id}/` : ""}`);
    } catch (error) {
      this.complain(reason(error));
      button.disabled = false;
    }
  }

  private complain(message: string): void {
    this.part("fault").textContent = message;
    this.part("fault").hidden = !message;
  }
}

function describe(part: Parts, { alignments, refusals }: RoadFile): void {
  const lacking = alignments.filter((each) => !each.crs).length;
  part("file-crs").textContent = !lacking
    ? "The file gives its own. Choose another only if the road lies in the wrong place."
    : `The file does not say which grid ${lacking < alignments.length ? "some of " : ""}its coordinates are on. The designer or surveyor will know.`;
  part("no-crs-choice").hidden = alignments.every((each) => each.length_m === null);
  part("refusals").hidden = !refusals.length;
  part("refusals").querySelector("summary")!.textContent = "Some alignments could not be read";
  part("refusals").querySelector("ul")!.append(...refusals.map((message) => element("li", {}, message)));
}

export default async function roadImport(form: HTMLElement): Promise<void> {
  const part = partsOf(form);
  try {
    const file = await getJson<RoadFile>(form.dataset.url!);
    describe(part, file);
    new ImportPage(form, part, file.alignments);
  } catch (error) {
    part("file-crs").textContent = `The file's alignments could not be loaded. ${reason(error)}`;
  }
}
