/** The station holds the state, so a reload or a second screen shows the same. */

const POLL_MS = 250;
const find = (selector) => document.querySelector(selector);
const form = find("main > form");
let shown = "";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showStage(stage) {
  for (const part of document.querySelectorAll("[data-stage]")) part.hidden = !part.dataset.stage.split(" ").includes(stage);
}

function showResults({ error, figures, warnings, has_overlay }) {
  find("#verdict").textContent = error ? "No result" : "Results";
  find("#error").textContent = error;
  const figure = ({ label, text, basis }) => element("div", {}, element("dt", {}, label), element("dd", {}, text, element("small", {}, basis)));
  find("#figures").replaceChildren(...figures.map(figure));
  find("#warnings").replaceChildren(...warnings.map((warning) => element("li", {}, warning)));
  const overlay = find("#overlay");
  if (has_overlay && overlay.hidden) overlay.src = `overlay.jpg?${Date.now()}`;
  overlay.hidden = !has_overlay;
}

function showOutbox({ waiting, server_problem }) {
  const count = waiting ? `${waiting} test${waiting > 1 ? "s" : ""} not sent yet.` : "All tests are sent.";
  find("#outbox").textContent = `${count} ${server_problem}`;
  find("#outbox").classList.toggle("waiting", Boolean(waiting || server_problem));
}

function show(state) {
  if (shown === (shown = JSON.stringify(state))) return;
  showStage(state.stage);
  for (const note of document.querySelectorAll("[data-note]")) note.textContent = state.note;
  Object.assign(find("#lights"), { max: state.lights, value: state.light });
  find("#light").textContent = state.light ? `Light ${state.light} of ${state.lights}` : "All lights out";
  const choice = ([value, label]) => element("label", {}, element("input", { type: "radio", name: "segmenter", value, checked: value === "auto" }), label);
  if (!form.elements.segmenter) find("#segmenters").append(...Object.entries(state.segmenters).map(choice));
  showResults(state);
  showOutbox(state);
}

async function ask(path, order) {
  const posting = order && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(order) };
  try {
    show(await (await fetch(path, posting)).json());
  } catch {
    if (shown.includes('"stage":"off"')) return;
    shown = "";
    showStage("lost");
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask("start", Object.fromEntries(new FormData(form)));
});
find("#new").addEventListener("click", () => {
  // After a fault the same sample is tried again.
  if (!find("#error").textContent) form.elements.name.value = "";
  ask("new", {});
});
find("#ask").addEventListener("click", () => find("dialog").showModal());
find('dialog [value="yes"]').addEventListener("click", () => ask("shut-down", {}));

for (;;) {
  await ask("state");
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
