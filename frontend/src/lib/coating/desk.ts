/** A review as it is shown, and its talk with the server. */

import { ApiError, getJson, sendJson } from "../api";
import { element } from "../dom";
import { toast } from "../toast";
import { markChosen, showGallery } from "./gallery";
import { type Colours, loadPicture, Overlay } from "./overlay";
import { layersOf, showChosen, showFigures, showStanding } from "./panels";
import { type Layer, LAYER_LABELS, type LayerName, type Point, type Review, type Roles, type Stone } from "./review";
import type { Stage } from "./stage";

export class Desk {
  review?: Review;
  /** Points and not numbers, since a correction may renumber the stones. */
  private picked: Point[] = [];
  private overlays = new Map<string, Overlay>();
  /** The next stone that is picked joins the one that is selected. */
  private isMerging = false;
  private turn = Promise.resolve();

  constructor(
    private readonly address: string,
    private readonly role: Roles,
    private readonly stage: Stage,
    private readonly colours: Colours,
    private readonly onShown: (review: Review, overlay: Overlay) => void,
  ) {}

  get chosen(): Stone[] {
    const ids = new Set(this.picked.map((point) => this.corrected?.stoneAt(point)));
    return this.review?.stones.filter((stone) => ids.has(stone.id)) ?? [];
  }

  refresh(): Promise<void> {
    return this.inTurn(async () => this.show(await getJson<Review>(this.address)));
  }

  /** Sent in the order made, so that quick strokes and their undoing cannot cross. */
  send(path: string, body: unknown = {}): Promise<void> {
    return this.inTurn(async () => this.show(await sendJson<Review>(`${this.address}${path}/`, body)));
  }

  showLayer(): Promise<void> {
    return this.inTurn(() => this.showOverlay(this.review!));
  }

  pick(point: Point, isAdding: boolean): void {
    const stone = this.corrected?.stoneAt(point);
    const others = this.picked.filter((each) => this.corrected?.stoneAt(each) !== stone);
    const wasPicked = others.length < this.picked.length;
    const [isMerging, isDropped] = [this.isMerging, wasPicked && (isAdding || !others.length)];
    this.picked = [...((isAdding || isMerging) && stone ? others : []), ...(isDropped || !stone ? [] : [point])];
    this.isMerging = false;
    if (isMerging && this.chosen.length > 1) this.merge();
    this.showPicked();
  }

  merge(): void {
    const points = this.chosen.map((stone) => stone.point);
    this.isMerging = points.length === 1 && !this.isMerging;
    if (points.length > 1) void this.send("corrections", { kind: "merge", points });
    this.showPicked();
  }

  unpick(): void {
    [this.picked, this.isMerging] = [[], false];
    this.showPicked();
  }

  showStones(): void {
    const key = this.role<HTMLSelectElement>("order").value as "id" | "coverage_pct";
    const stones = this.review!.stones.toSorted((a, b) => Number(b.counted) - Number(a.counted) || a[key] - b[key]);
    this.role("stones").hidden = !stones.length;
    showGallery(this.role("gallery"), stones, this.stage.photo!, this.corrected!);
    this.showPicked();
  }

  private get corrected(): Overlay | undefined {
    return this.overlays.get(this.review?.layers.corrected.map ?? "");
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const tell = (error: unknown) => toast(error instanceof ApiError ? error.message : "The server cannot be reached. Try that again.");
    return (this.turn = this.turn.then(work).catch(tell));
  }

  private async show(review: Review): Promise<void> {
    const before = this.review;
    if (JSON.stringify(before) === JSON.stringify(review)) return;
    showFigures(this.role, review);
    if (before?.photo !== review.photo) this.stage.photo = await loadPicture(review.photo);
    await this.overlayOf(review.layers.corrected);
    this.review = review;
    showStanding(this.role, review);
    this.offerLayers(review, before);
    await this.showOverlay(review);
    if (before?.stamp !== review.stamp) this.showStones();
    const inUse = new Set(Object.values(review.layers).map((layer) => layer.map));
    this.overlays = new Map([...this.overlays].filter(([address]) => inUse.has(address)));
  }

  /** A new preview is shown at once. Any other change shows the tray as it now stands. */
  private offerLayers(review: Review, before?: Review): void {
    const [select, names] = [this.role<HTMLSelectElement>("layer"), layersOf(review).map(([name]) => name)];
    const standing = names.includes("corrected") ? "corrected" : review.is_confirmed ? "confirmed" : "automatic";
    const isSame = before?.stamp === review.stamp;
    const hasNewPreview = isSame && review.layers.preview && review.layers.preview.map !== before.layers.preview?.map;
    const kept = names.find((name) => name === select.value && (isSame || name === "preview"));
    select.replaceChildren(...names.map((name) => element("option", { value: name }, LAYER_LABELS[name])));
    select.value = hasNewPreview ? "preview" : (kept ?? standing);
    select.hidden = names.length < 2;
  }

  private async showOverlay(review: Review): Promise<void> {
    const name = this.role<HTMLSelectElement>("layer").value as LayerName;
    const isAsItStands = name === (review.is_confirmed ? "confirmed" : !review.corrections.length && "automatic");
    this.stage.overlay = await this.overlayOf(review.layers[isAsItStands ? "corrected" : name]!);
    this.stage.isNumbered = !review.is_loose;
    this.stage.draw();
    this.onShown(review, this.stage.overlay);
  }

  private async overlayOf({ map, left_out }: Layer): Promise<Overlay> {
    if (!this.overlays.has(map)) this.overlays.set(map, new Overlay(await loadPicture(map), this.colours, left_out));
    return this.overlays.get(map)!;
  }

  private showPicked(): void {
    const ids = new Set(this.chosen.map((stone) => stone.id));
    this.stage.outlines = ids.size ? this.corrected?.outlinesOf(ids) : undefined;
    this.stage.draw();
    markChosen(this.role("gallery"), ids);
    showChosen(this.role, this.chosen, this.isMerging);
  }
}
