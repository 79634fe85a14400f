// What every page gets: sentences, keys, copying, unfolding what a link points at, and helpers for the other scripts.
"use strict";

// Sentences, as in the templates but with `{named}` values. `words.js` holds their translations.
const filled = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => values[name]);
const _ = (text, values) => filled(catalogue[text]?.[0] ?? text, values);
const ngettext = (one, many, count, values) =>
  filled((catalogue[one] ?? [one, many])[count === 1 ? 0 : 1], { count: count.toLocaleString("en"), ...values });

const caduceus = {
  // A data file is a script, since `file://` allows no fetch. It calls `deliver`, which answers its `load`.
  load(url) {
    return new Promise((resolve, reject) => {
      const onerror = () => reject(new Error(`${url} is missing`));
      document.head.append(caduceus.element("script", { src: url, resolve, onerror, onload: onerror }));
    });
  },

  deliver(data) {
    document.currentScript.resolve(data);
    document.currentScript.remove();
  },

  // The snapshot's time and the navigation's counts, which `frame.js` brings so that pages need not change daily.
  showDaily(words) {
    for (const slot of document.querySelectorAll("[data-daily]")) slot.textContent = words[slot.dataset.daily] ?? "";
  },

  element(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  },

  // A text as nodes, in which the invisible characters that the build spelled out stand apart.
  spelled(text) {
    const mark = (words) => caduceus.element("mark", { className: "invisible" }, words);
    return text.split(/(⟦[^⟦⟧]*⟧)/).map((piece, n) => (n % 2 ? mark(piece) : piece));
  },

  // What the link that led here had to tell. It is taken out of the address, so that links within the page stay there.
  arrival: new URLSearchParams(location.search),

  target: () => document.getElementById(location.hash.slice(1)),
};

(() => {
  function unfoldTarget() {
    const target = caduceus.target();
    const message = target?.closest(".batch > article");
    const fold = target?.parentElement.closest("details:not([open])");
    if (message) unfoldMessage(target, message);
    if (fold) fold.open = true;
    if (message || fold) target.scrollIntoView();
  }

  function unfoldMessage(target, message) {
    const folds = target === message ? message.querySelectorAll("details:not(.call)") : [target];
    for (const fold of folds) fold.open = true;
    // The batches around it take their real height only once they are drawn, which would move it.
    const batch = message.parentElement;
    for (const near of [batch.previousElementSibling, batch]) near?.classList.add("drawn");
  }

  async function copy(button) {
    button.dataset.label ??= button.textContent;
    try {
      await navigator.clipboard.writeText(button.dataset.copy);
      button.textContent = _("Copied");
      setTimeout(() => (button.textContent = button.dataset.label), 1500);
    } catch {
      prompt(_("Copy this:"), button.dataset.copy);
    }
  }

  function unfoldAll(button) {
    const open = button.toggleAttribute("data-unfolded");
    for (const fold of document.querySelectorAll(`${button.dataset.unfold} details`)) fold.open = open;
    button.textContent = open ? _("Fold all") : _("Unfold all");
  }

  addEventListener("click", ({ target }) => {
    if (target.matches("[data-copy]")) copy(target);
    if (target.matches("[data-unfold]")) unfoldAll(target);
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  });

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
    event.preventDefault();
    const query = document.getElementById("query");
    if (query) query.select();
    else document.getElementById("search-link").click();
  });

  addEventListener("beforeprint", () => {
    const folds = document.querySelectorAll("main details:not([open], .menu)");
    for (const fold of folds) fold.open = true;
    addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
  });

  if (location.search) history.replaceState(history.state, "", location.pathname + location.hash);
  addEventListener("hashchange", unfoldTarget);
  addEventListener("DOMContentLoaded", unfoldTarget);
})();
