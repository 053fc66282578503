// Runs in every page before the page's own scripts.
(() => {
  // The test's site has no sockets.
  window.WebSocket = class extends EventTarget {
    send() {}
    close() {}
  };
  // Without a graphics card, drawing a map costs seconds, and axe cannot see into a canvas.
  for (const { prototype } of window.drawsMaps ? [] : [WebGLRenderingContext, WebGL2RenderingContext]) {
    for (const name of ["clear", "drawArrays", "drawElements", "drawElementsInstanced"]) prototype[name] = () => {};
  }

  const PATIENCE_MS = 90_000;
  const STANDARDS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  // What a narrow window can change: sizes, scrolling, and words that give way to icons.
  const LAYOUT_RULES = ["target-size", "scrollable-region-focusable", "button-name", "link-name", "summary-name"];

  async function violations(within, runOnly) {
    const found = await axe.run(within, { runOnly, resultTypes: ["violations"], preload: false, selectors: false });
    return found.violations.map(({ id, impact, nodes }) => {
      const [{ html, failureSummary }] = nodes;
      return `${id} (${impact}, ${nodes.length}) ${html.slice(0, 160)} ${failureSummary}`.replace(/\s+/g, " ");
    });
  }

  /** The top bar is half of a small page, so each form of it is checked once at each size. */
  function unseenPart() {
    const key = innerWidth + document.querySelector(".topbar")?.innerHTML.replace(/value="\w+"/, "");
    const isSeen = sessionStorage.getItem(key);
    sessionStorage.setItem(key, "seen");
    return isSeen ? { exclude: [".topbar"] } : document;
  }

  function sideways() {
    const { scrollWidth, clientWidth } = document.documentElement;
    if (scrollWidth <= clientWidth) return [];
    const widest = [...document.body.querySelectorAll("*")].find(
      (each) => Math.abs(each.getBoundingClientRect().right - scrollWidth) < 1,
    );
    return [`scrolls sideways to ${scrollWidth} px: ${widest?.outerHTML.slice(0, 160)}`];
  }

  window.audit = {
    async settled() {
      const giveUpAt = Date.now() + PATIENCE_MS;
      do {
        if (Date.now() > giveUpAt) throw new Error(`A widget never mounts on ${location.pathname}`);
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 20)));
      } while ("mounting" in document.documentElement.dataset);
    },
    async desk() {
      for (const folded of document.querySelectorAll("details:not(.menu)")) folded.open = true;
      await this.settled();
      return [...sideways(), ...(await violations(unseenPart(), STANDARDS))];
    },
    async phone() {
      const faults = [...sideways(), ...(await violations(unseenPart(), LAYOUT_RULES))];
      for (const menu of document.querySelectorAll("details.menu")) {
        menu.open = true;
        await new Promise((resolve) => menu.addEventListener("toggle", resolve, { once: true }));
        const { left, right } = menu.lastElementChild.getBoundingClientRect();
        const isCut = (left < 0 || right > innerWidth) && !menu.closest(".table-scroll");
        if (isCut) faults.push(`the menu "${menu.firstElementChild.textContent.trim()}" runs off the screen`);
        menu.open = false;
      }
      return faults.map((fault) => `on a phone, ${fault}`);
    },
    async menus(seen) {
      const names = [];
      const faults = [];
      for (const menu of document.querySelectorAll("details.menu")) {
        const name = menu.textContent.replace(/\s+/g, " ");
        if (seen.includes(name) || names.includes(name) || !menu.checkVisibility()) continue;
        names.push(name);
        menu.open = true;
        faults.push(...(await violations(menu, STANDARDS)));
        menu.open = false;
      }
      return { names, faults };
    },
  };
})();
