// Keeps the reader's place in the history's entry, so that Back and a reload show the page as it was left.
"use strict";

caduceus.place = (() => {
  const parts = new Map();
  const isReturn = Boolean(history.state?.place);
  const folds = () => [...document.querySelectorAll("details:not(.menu)")];
  const sheet = () => caduceus.target()?.closest(".drawer")?.querySelector(".sheet");
  let isRestored = false;
  let timer = null;

  function remember(values) {
    try {
      history.replaceState({ ...history.state, ...values }, "");
    } catch {
      // Browsers limit how often this may be done; the next time will do.
    }
  }

  function save() {
    clearTimeout(timer);
    if (!isRestored) return;
    // A transcript's unseen parts have only a guessed height, so there a message is the measure.
    const message = document.elementFromPoint(innerWidth * 0.6, innerHeight / 2)?.closest(".batch > article");
    const place = {
      parts: Object.fromEntries([...parts].map(([name, part]) => [name, part.save()])),
      open: folds().flatMap((fold, index) => (fold.open ? [index] : [])),
      focus: document.activeElement.closest("[data-rows] a, #results a")?.getAttribute("href"),
      top: scrollY,
      message: message && { id: message.id, top: message.getBoundingClientRect().top },
      inner: [sheet(), document.querySelector(".shown .diff")].map((box) => box?.scrollTop ?? 0),
    };
    remember({ place });
  }

  async function restore(place) {
    await Promise.allSettled([...parts].map(([name, part]) => part.restore(place.parts[name])));
    const open = new Set(place.open);
    folds().forEach((fold, index) => (fold.open = open.has(index)));
    const links = [...document.querySelectorAll("[data-rows] a, #results a")];
    links.find((link) => link.getAttribute("href") === place.focus)?.focus({ preventScroll: true });
    [sheet(), document.querySelector(".shown .diff")].forEach((box, n) => box?.scrollTo(0, place.inner[n]));
    const message = place.message && document.getElementById(place.message.id);
    for (const batch of [message?.parentElement, message?.parentElement.previousElementSibling]) batch?.classList.add("drawn");
    scrollTo(0, message ? scrollY + message.getBoundingClientRect().top - place.message.top : place.top);
  }

  function saveSoon() {
    clearTimeout(timer);
    timer = setTimeout(save, 200);
  }

  // After `load`, since until then the browser scrolls to the address's anchor.
  addEventListener("load", async () => {
    if (isReturn) await restore(history.state.place);
    isRestored = true;
  });
  for (const type of ["click", "beforeunload"]) addEventListener(type, save, true);
  for (const type of ["scroll", "input", "click", "toggle"]) addEventListener(type, saveSoon, true);

  // `part` has `save()`, and `restore(saved)`, which may be async.
  return { isReturn, remember, keep: (name, part) => parts.set(name, part) };
})();
