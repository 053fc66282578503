import htmx from "htmx.org";

import "@fontsource-variable/inter/wght.css";
import "./base/tokens.css";
import "./base/layout.css";
import "./base/controls.css";
import "./base/content.css";
import "./feature-styles";
import { forgetAtSignOut } from "./field/sign-out";
import { csrfToken } from "./lib/api";
import { connectLive } from "./lib/live";
import { showCurrentTabs, showFirstFault, startMenus } from "./lib/navigation";
import { toast } from "./lib/toast";
import { mountWidgets, unmountWidgets } from "./lib/widgets";

htmx.config.allowEval = false;
htmx.config.includeIndicatorStyles = false;
htmx.config.historyEnabled = false;
// Copying a style attribute counts as an inline style.
htmx.config.attributesToSettle = ["class", "width", "height"];

document.body.addEventListener("htmx:configRequest", (event) => {
  (event as CustomEvent).detail.headers["X-CSRFToken"] = csrfToken();
});
document.body.addEventListener("htmx:responseError", (event) => {
  const status: number = (event as CustomEvent).detail.xhr.status;
  if (status === 429) return toast("There have been too many requests. Wait a minute, then try again.");
  const denied = status === 403 || status === 404;
  const fault = status === 507 ? "The server's disk is full. Ask your administrator to free some space." : "That failed. Try again.";
  toast(denied ? "That is no longer open to you. Reload the page." : fault);
});
document.body.addEventListener("htmx:sendError", (event) => {
  // Background refreshes fail quietly; the header already shows that the server is away.
  if ((event as CustomEvent).detail.requestConfig.verb !== "get") {
    toast("The server cannot be reached. What you typed is still here.");
  }
});
document.body.addEventListener("htmx:load", (event) => mountWidgets(event.target as Element));
document.body.addEventListener("htmx:beforeCleanupElement", (event) =>
  unmountWidgets(event.target as Element),
);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

startMenus();
showCurrentTabs();
showFirstFault();
forgetAtSignOut();
mountWidgets(document.body);
if (document.body.dataset.projectId) connectLive(Number(document.body.dataset.projectId));
