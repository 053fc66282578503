/** The review's words and figures. */

import { badge, element, icon } from "../dom";
import { type Layer, LAYER_LABELS, type LayerName, percent, type Review, type Roles, type Stone } from "./review";

const FIGURES = [
  ["Coverage", "coverage", "_pct", 1],
  ["Score R", "score", "_pct", 1],
  ["Grade", "grade", "", 1],
  ["Stones", "stone_count", "", 0],
] as const;
const SHARES = [
  ["Bare", "bare_pct"],
  ["Insufficient", "insufficient_pct"],
  ["Thin", "thin_pct"],
  ["Thick", "thick_pct"],
  ["Score R", "score_pct"],
] as const;

/** Corrected says nothing of its own where it equals the automatic or the confirmed result. */
export function layersOf(review: Review): [LayerName, Layer][] {
  const isOwn = review.corrections.length > 0 && !review.is_confirmed;
  const names = Object.keys(LAYER_LABELS) as LayerName[];
  return names.flatMap((name) => (review.layers[name] && (name !== "corrected" || isOwn) ? [[name, review.layers[name]]] : []));
}

export function showFigures(role: Roles, review: Review): void {
  const layers = layersOf(review);
  const heads = layers.map(([name, layer]) =>
    element("th", { scope: "col", class: "number" }, LAYER_LABELS[name], element("small", {}, layer.origin)),
  );
  const rows = FIGURES.filter(([, name, unit]) => layers.some(([, layer]) => name + unit in layer.values)).map((figure) =>
    element("tr", {}, element("th", { scope: "row" }, figure[0]), ...layers.map((each) => cell(...each, figure))),
  );
  const bases = layers.map(([, layer]) => element("td", { class: "number" }, badge(layer.bases.coverage_pct ?? "indicative")));
  role("figures").replaceChildren(
    element("caption", { class: "help" }, "Small figures are 95\u00a0% intervals."),
    element("thead", {}, element("tr", {}, element("td"), ...heads)),
    element("tbody", {}, ...rows, element("tr", {}, element("th", { scope: "row" }, "Basis"), ...bases)),
  );
  role("warnings").replaceChildren(...review.warnings.map((words) => element("p", { class: "coating-caution" }, icon("warning"), words)));
  showFacts(role("ratings"), review.ratings.map(({ label, result }) => [label, result]));
}

function cell(layerName: LayerName, { values, bases }: Layer, [, name, unit, decimals]: (typeof FIGURES)[number]): HTMLElement {
  const [value, low, high] = ["", "_low", "_high"].map((end) => values[name + end + unit]?.toFixed(decimals));
  const made = element("td", { class: "number", "data-figure": `${layerName}.${name}` });
  if (value) made.append(element("strong", {}, value), unit && "\u00a0%");
  if (low) made.append(element("small", {}, `${low} to ${high}`));
  if (value && bases[name + unit] !== bases.coverage_pct) made.append(badge(bases[name + unit]));
  return made;
}

export function showStanding(role: Roles, review: Review): void {
  const lapsed = review.corrections.filter((each) => !each.applies).length;
  const [words, tone] = standingOf(review, role("confirm").isConnected);
  const note = lapsed ? ` The photo was read again, and ${lapsed} of the corrections below no longer change anything.` : "";
  Object.assign(role("standing"), { textContent: words + note, className: `notice small ${tone}` });
  Object.assign(role("confirm"), { hidden: review.is_confirmed, disabled: false });
  role<HTMLButtonElement>("undo").disabled = !review.corrections.length;
  role<HTMLButtonElement>("redo").disabled = !review.can_redo;
  showHistory(role("history"), review);
  showRetraining(role, review);
}

function standingOf(review: Review, canEdit: boolean): [string, string] {
  if (review.is_confirmed) return ["Confirmed. This is the test's result.", "success"];
  if (!canEdit) return [review.layers.confirmed ? "The confirmed result stands. Later changes are not confirmed yet." : "Nobody has confirmed this result yet.", ""];
  if (review.layers.confirmed) {
    return ["The confirmed result stands. The tray has been corrected or read again since: confirm to replace it.", "warning"];
  }
  if (review.corrections.length) return ["Corrections are saved as you go, and count once the tray is confirmed.", ""];
  return ["Check the overlay against the photo, correct what is wrong, then confirm.", ""];
}

function showHistory(history: HTMLElement, { corrections }: Review): void {
  history.hidden = !corrections.length;
  history.querySelector("summary")!.textContent = `${corrections.length} correction${corrections.length === 1 ? "" : "s"}`;
  const lines = corrections.map(({ text, by, applies }) =>
    element("li", {}, `${text} `, element("span", { class: "muted" }, by), applies ? "" : badge("No longer applies", "warn")),
  );
  history.querySelector("ol")!.replaceChildren(...lines);
}

export function isRetraining(review?: Review): boolean {
  return ["queued", "running"].includes(review?.retraining?.state ?? "");
}

function showRetraining(role: Roles, review: Review): void {
  const hasStrokes = review.corrections.some((each) => each.kind === "brush");
  let words = "Brush a few strokes on each kind of surface. They retrain a preview of this tray in seconds, and are the labels for your own model.";
  if (review.layers.preview) words = "The preview has learnt from your strokes. Brush more and retrain, or take it for this tray.";
  role("retraining").textContent = isRetraining(review) ? "Retraining…" : (review.retraining?.problem ?? words);
  role<HTMLButtonElement>("retrain").disabled = !hasStrokes;
  role("adopt").hidden = !review.layers.preview;
}

export function showChosen(role: Roles, stones: Stone[], isMerging: boolean): void {
  role("chosen").hidden = !stones.length;
  if (!stones.length) return;
  const [first, isOne] = [stones[0], stones.length === 1];
  const title = `Stone${isOne ? "" : "s"} ${stones.map((each) => each.id).join(", ")}`;
  // Only for a new selection, so that a refresh does not undo what is being chosen.
  if (role("chosen-title").textContent !== title && first.grade !== null) role<HTMLSelectElement>("own-grade").value = String(first.grade);
  role("chosen-title").textContent = title;
  showFacts(role("chosen-facts"), isOne ? factsOf(first) : []);
  role("exclude").textContent = stones.every((each) => each.excluded) ? "Count again" : "Exclude";
  role("exclude").hidden = stones.every((each) => each.cut);
  role("merge").textContent = isOne ? (isMerging ? "Now pick the other stone" : "Merge with…") : "Merge";
}

function factsOf(stone: Stone): string[][] {
  const shares = SHARES.flatMap(([label, key]) => (stone[key] === null ? [] : [[label, percent(stone[key])]]));
  const grade = stone.grade === null ? [] : [["Grade", `${stone.grade}${stone.reason && `, by hand: “${stone.reason}”`}`]];
  return [["Coverage", percent(stone.coverage_pct)], ...shares, ...grade, ...(stone.counted ? [] : [["Left out", whyLeftOut(stone)]])];
}

export function whyLeftOut(stone: Stone): string {
  return stone.cut ? "Cut by the edge" : "Excluded";
}

function showFacts(list: HTMLElement, facts: string[][]): void {
  list.replaceChildren(...facts.flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]));
}
