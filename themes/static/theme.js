// Runs before the first paint, so that a page never flashes in the wrong theme.
"use strict";

(() => {
  const KEY = "caduceus-theme";
  const THEMES = ["edition", "console"];
  const root = document.documentElement;
  // Only Chromium gives all local files one localStorage. Elsewhere the choice also travels in each link.
  const travels = location.protocol === "file:" && !navigator.userAgent.includes("Chrome/");
  let chosen = null;

  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null; // blocked by the browser's settings
    }
  }

  function apply(name) {
    chosen = THEMES.includes(name) ? name : chosen;
    root.dataset.theme = chosen ?? "edition";
    dispatchEvent(new Event("themechange"));
  }

  function choose(name) {
    apply(name);
    if (chosen) withStorage((storage) => storage.setItem(KEY, chosen));
  }

  const applyStored = () => apply(withStorage((storage) => storage.getItem(KEY)));

  function carry({ target }) {
    const link = target.closest("a[href]");
    if (chosen && link?.protocol === "file:" && link.pathname.endsWith(".html")) {
      const params = new URLSearchParams(link.search);
      if (link.pathname !== location.pathname) params.set("theme", chosen);
      link.search = params;
    }
  }

  applyStored();
  if (location.search) choose(new URLSearchParams(location.search).get("theme"));
  for (const type of ["pageshow", "storage"]) addEventListener(type, applyStored);
  if (travels) for (const type of ["click", "auxclick", "contextmenu"]) addEventListener(type, carry, true);
  addEventListener("DOMContentLoaded", () => {
    applyStored();
    const other = () => (root.dataset.theme === "console" ? "edition" : "console");
    document.getElementById("theme-switch")?.addEventListener("click", () => choose(other()));
  });
})();
