// The pane beside the chain. What it shows is in the URL: `#r3`, `#base=1&target=4`, `#text=2` or `#blame`.
"use strict";

(() => {
  const { element, diff } = caduceus;
  const { name, lines: pool, revisions } = JSON.parse(document.getElementById("texts").textContent);
  const pane = document.getElementById("pane");
  const computed = element("section", { className: "panel" });
  const known = [...revisions.keys()].filter((index) => revisions[index].runs);
  const withText = known.filter((index) => !revisions[index].gone);
  const label = (index) => (index ? `#${index}` : "V0");
  const baseOf = (index) => known.findLast((other) => other < index) ?? null;
  let state = null;

  function textOf(index) {
    const { runs } = revisions[index];
    const parts = [];
    for (let n = 0; n < runs.length; n += 2) parts.push(pool.slice(runs[n], runs[n] + runs[n + 1]).join("\n"));
    return parts.join("\n");
  }

  function linesOf(index) {
    const text = textOf(index).replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
    return text ? text.replace(/\n$/, "").split("\n") : [];
  }

  function stateInUrl() {
    const hash = location.hash.slice(1);
    const params = new URLSearchParams(hash);
    const [base, target, text] = ["base", "target", "text"].map((key) => known.find((n) => `${n}` === params.get(key)));
    const step = Number(/^[rd](\d+)$/.exec(hash)?.[1]);
    if (hash === "blame" || hash === "upstream") return { mode: hash, base: null, target: withText.at(-1) };
    if (text !== undefined) return { mode: "text", base: null, target: text };
    if (base !== undefined && target !== undefined) return { mode: "diff", base, target };
    if (step in revisions) {
      return { mode: document.getElementById(`d${step}`) ? "diff" : "text", base: baseOf(step), target: step };
    }
    return hash && state ? state : firstState();
  }

  function firstState() {
    if (withText.length > 1) return { mode: "diff", base: withText[0], target: withText.at(-1) };
    return { mode: withText.length ? "text" : "blame", base: null, target: withText[0] };
  }

  function fill(title, ...content) {
    computed.replaceChildren(element("div", { className: "rule" }, element("h2", {}, ...title)), ...content);
    return computed;
  }

  function textPanel(index) {
    const view = element("div", { className: "diff text" });
    linesOf(index).forEach((line, n) => view.append(element("div", {}, element("i", {}, n + 1), element("span", {}, line))));
    const gone = element("p", { className: "empty" }, "The file was gone at this point.");
    return fill([`Text of ${label(index)}`], revisions[index].gone ? gone : view);
  }

  function diffPanel(base, target) {
    const ready = `.panel[data-target="${target}"]:is([data-base="${base}"], [data-base=""])`;
    const precomputed = pane.querySelector(ready);
    if (precomputed && (precomputed.dataset.base || base === null || !revisions[target].runs)) {
      for (const fold of precomputed.querySelectorAll("p.fold")) {
        const { old, new: now, count } = fold.dataset;
        fold.replaceWith(diff.fold(linesOf(target), Number(old), Number(now), Number(count)));
      }
      return precomputed;
    }
    const { added, removed, view } = diff.render(linesOf(base), linesOf(target));
    const count = (className, text) => element("span", { className }, text);
    const counts = element("span", { className: "counts" }, count("added", `+${added}`), " ", count("removed", `−${removed}`));
    const same = element("p", { className: "empty" }, "No line differs.");
    return fill([`Diff ${label(base)} → ${label(target)} `, counts], added || removed ? view : same);
  }

  function show() {
    state = stateInUrl();
    const { mode, base, target } = state;
    const panel = mode === "diff" ? diffPanel(base, target) : mode === "text" ? textPanel(target) : document.getElementById(mode);
    pane.querySelector(".shown")?.classList.remove("shown");
    panel?.classList.add("shown");
    panel?.querySelector(".diff")?.setAttribute("tabindex", "0"); // it scrolls, so a keyboard must reach it
    for (const button of document.querySelectorAll(".picks button, .modes [data-mode]")) {
      const [[key, value]] = Object.entries(button.dataset);
      button.setAttribute("aria-pressed", String(state[key]) === value);
    }
    offerSaves();
  }

  // Where the target has no text, as when the file was deleted, the last text before it.
  const savable = () => withText.findLast((index) => index <= state.target) ?? withText[0];

  function offerSaves() {
    if (!withText.length) return;
    const [target, base] = ["save-target", "save-base"].map((id) => document.getElementById(id));
    target.dataset.save = savable();
    target.textContent = savable() === state.target ? `Save this version (${label(savable())})` : `Save ${label(savable())}`;
    base.hidden = state.mode !== "diff" || !withText.includes(state.base) || state.base === savable();
    base.dataset.save = state.base;
    base.textContent = `Save ${label(state.base)}`;
    warnIfMasked(savable());
  }

  function warnIfMasked(index) {
    const warning = document.getElementById("masked-warning");
    warning.hidden = !revisions[index].masked;
    warning.querySelector("span").textContent = index;
  }

  function save(index) {
    const suffix = `.r${index}${revisions[index].masked ? ".masked" : ""}`;
    const href = URL.createObjectURL(new Blob([textOf(index)], { type: "application/octet-stream" }));
    element("a", { href, download: name.replace(/(\.[^.]*)?$/, `${suffix}$1`) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    warnIfMasked(index);
  }

  // The URL for a pressed button. A revision with nothing to compare it with is shown as a text.
  function hashFor({ base, target, mode }) {
    if (mode === "blame" || mode === "upstream") return mode;
    const to = Number(target ?? (revisions[state.target]?.runs ? state.target : savable()));
    if (mode === "text" || (target && state.mode === "text")) return `text=${to}`;
    const from = Number(base ?? (state.base === to ? null : state.base) ?? baseOf(to) ?? to);
    if (from !== to) return `base=${from}&target=${to}`;
    const later = known.find((index) => index > to);
    return target || later === undefined ? `text=${to}` : `base=${to}&target=${later}`;
  }

  // On a narrow screen the pane is below the chain, not beside it.
  function bringPaneIntoView() {
    if (getComputedStyle(pane).position !== "sticky") pane.scrollIntoView();
  }

  addEventListener("click", ({ target: button }) => {
    if (button.matches("[data-save]")) return save(Number(button.dataset.save));
    if (!button.matches(".picks button, .modes button")) return;
    history.pushState(null, "", `#${hashFor(button.dataset)}`);
    show();
    if (button.dataset.target) bringPaneIntoView();
  });
  addEventListener("hashchange", () => {
    show();
    if (/^#d\d+$/.test(location.hash)) bringPaneIntoView();
  });
  addEventListener("popstate", show);
  document.getElementById("masked-warning").before(computed);
  show();
})();
