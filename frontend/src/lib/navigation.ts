/** Keeps menus, the current tab and a form's first fault in sight, on every page. */

const EDGE_PX = 8;

export function startMenus(): void {
  const opened = () => document.querySelectorAll<HTMLDetailsElement>("details.menu[open]");
  document.addEventListener("click", (event) => {
    for (const menu of opened()) if (!menu.contains(event.target as Node)) menu.open = false;
  });
  // On the window, so that others can first see that the key was for a menu.
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    for (const menu of opened()) {
      if (menu.contains(document.activeElement)) menu.querySelector("summary")!.focus();
      menu.open = false;
    }
  });
  document.addEventListener("toggle", (event) => keepOnScreen(event.target as Element), true);
}

/** A menu hangs from its button's right edge, and on a phone the button may have wrapped to the left. */
function keepOnScreen(menu: Element): void {
  const items = menu.matches(".menu[open]") && menu.querySelector<HTMLElement>(".menu-items");
  if (!items) return;
  items.style.translate = "";
  const { left, right } = items.getBoundingClientRect();
  const shiftPx = Math.max(EDGE_PX - left, Math.min(0, document.documentElement.clientWidth - EDGE_PX - right));
  items.style.translate = `${shiftPx}px`;
}

/** Tabs that do not fit scroll sideways, and start with the current one in the middle. */
export function showCurrentTabs(): void {
  const centre = new ResizeObserver((entries) => {
    for (const { target: tabs } of entries) {
      const current = tabs.querySelector("[aria-current]")?.getBoundingClientRect();
      const row = tabs.getBoundingClientRect();
      if (current) tabs.scrollLeft += (current.left + current.right - row.left - row.right) / 2;
    }
  });
  for (const tabs of document.querySelectorAll(".tabs")) centre.observe(tabs);
}

/** A form that came back refused opens at its first fault, which may be far down the page. */
export function showFirstFault(): void {
  const marked = document.querySelectorAll<HTMLElement>(':is(input, select, textarea)[aria-invalid="true"]');
  const fault = [...marked].find((each) => each.checkVisibility());
  if (fault && fault.getBoundingClientRect().bottom > innerHeight * 0.7) fault.scrollIntoView({ block: "center" });
  fault?.focus({ preventScroll: true });
}
