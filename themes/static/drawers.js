// A drawer opens as the `:target` of a link. Closing it takes its entries out of the way of Back.
"use strict";

(() => {
  const FROM_LIST = "from-list";
  const listOf = ({ pathname }) => pathname.replace(/(\.p\d+)?\.html$/, "");
  const openDrawer = () => caduceus.target()?.closest(".drawer") ?? null;
  let drawer = null;
  let opener = null;
  // How many entries of the history in a row show a drawer, and whether the one before them is the list.
  let visit = null;

  function follow(isFromList) {
    const opened = openDrawer();
    const next = visit ? { ...visit, steps: visit.steps + 1 } : { steps: 1, isFromList };
    visit = opened && (history.state?.visit ?? next);
    if (visit) caduceus.place.remember({ visit });
    for (const part of document.querySelectorAll(".skip, .side, .page")) part.inert = Boolean(opened);
    if (opened && opened !== drawer) opened.querySelector(".close").focus({ preventScroll: true });
    if (drawer && !opened) opener?.focus({ preventScroll: true });
    drawer = opened;
  }

  function close() {
    const uncover = () => location.replace("#_");
    if (visit.isFromList) return history.go(-visit.steps);
    if (visit.steps === 1) return uncover();
    addEventListener("hashchange", uncover, { once: true });
    history.go(1 - visit.steps);
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    if (link.matches(".drawer :is(.close, .scrim)")) {
      event.preventDefault();
      close();
    } else if (!drawer) {
      opener = link;
      if (!link.hash || link.pathname === location.pathname || listOf(link) !== listOf(location)) return;
      // The drawer is on another page of this list, which must know to come back here.
      event.preventDefault();
      const url = new URL(link.href);
      url.searchParams.set(FROM_LIST, "");
      location.assign(url);
    }
  });
  addEventListener("keydown", (event) => event.key === "Escape" && drawer && close());
  addEventListener("hashchange", () => follow(true));
  addEventListener("DOMContentLoaded", () => follow(caduceus.arrival.has(FROM_LIST)));
})();
