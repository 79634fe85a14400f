// The pane beside the chain. What it shows is in the URL: `#r3`, `#base=1&target=4`, `#text=2` or `#blame`.
"use strict";

(() => {
  const { element, diff } = caduceus;
  const data = JSON.parse(document.getElementById("texts").textContent);
  const { revisions } = data;
  const pane = document.getElementById("pane");
  const computed = element("section", { className: "panel" });
  const known = [...revisions.keys()].filter((index) => revisions[index].runs);
  const withText = known.filter((index) => !revisions[index].gone);
  const shownLines = data.lines.map((line, number) => data.spelled[number] ?? line);
  const label = (index) => (index ? `#${index}` : "V0");
  const baseOf = (index) => known.findLast((other) => other < index) ?? null;
  const getting = document.getElementById("getting");
  // The mode, and the pair of revisions, which outlasts a look at the text or the blame.
  let state = null;

  function textOf(index, pool) {
    const { runs } = revisions[index];
    const parts = [];
    for (let n = 0; n < runs.length; n += 2) parts.push(pool.slice(runs[n], runs[n] + runs[n + 1]).join("\n"));
    return parts.join("\n");
  }

  function linesOf(index) {
    const text = textOf(index, shownLines).replace(/^⟦U\+FEFF[a-z -]*⟧/, "").replace(/\r\n?/g, "\n");
    return text ? text.replace(/\n$/, "").split("\n") : [];
  }

  // The markup of the flags that these revisions raised, by the sign and text of their lines.
  const flagsOf = (first, last) => new Map(revisions.slice(first, last + 1).flatMap(({ flags }) => Object.entries(flags ?? {})));

  function stateInUrl() {
    const hash = location.hash.slice(1);
    const params = new URLSearchParams(hash);
    const [base, target, text] = ["base", "target", "text"].map((key) => known.find((n) => `${n}` === params.get(key)));
    const step = Number(/^[rd](\d+)$/.exec(hash)?.[1]);
    const before = history.state?.pane ?? (hash && state ? state : firstState());
    if (hash === "blame" || hash === "upstream") return { ...before, mode: hash };
    if (text !== undefined) return { mode: "text", base: base ?? null, target: text };
    if (base !== undefined && target !== undefined) return { mode: "diff", base, target };
    if (step in revisions) {
      return { mode: document.getElementById(`d${step}`) ? "diff" : "text", base: baseOf(step), target: step };
    }
    return before.target in revisions ? before : firstState();
  }

  function firstState() {
    if (document.getElementById("overall")) return { mode: "diff", base: withText[0], target: withText.at(-1) };
    if (withText.length) return { mode: "text", base: null, target: withText.at(-1) };
    const last = revisions.length - 1;
    return { mode: document.getElementById(`d${last}`) ? "diff" : "blame", base: null, target: last };
  }

  function fill(title, ...content) {
    computed.replaceChildren(element("div", { className: "rule" }, element("h2", {}, ...title)), ...content);
    return computed;
  }

  function textPanel(index) {
    const title = [_("Text of {label}", { label: label(index) })];
    if (revisions[index].gone) return fill(title, element("p", { className: "empty" }, _("The file was gone at this point.")));
    const view = element("div", { className: "diff text" });
    const flags = flagsOf(0, index);
    linesOf(index).forEach((line, n) => view.append(diff.row("div", [n + 1], caduceus.spelled(line), flags.get(`+${line}`))));
    return fill(title, view);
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
    const { added, removed, view } = diff.render(linesOf(base), linesOf(target), flagsOf(base + 1, target));
    const count = (className, text) => element("span", { className }, text);
    const counts = element("span", { className: "counts" }, count("added", `+${added}`), " ", count("removed", `−${removed}`));
    const same = element("p", { className: "empty" }, _("No line differs."));
    return fill([_("Diff {base} → {target}", { base: label(base), target: label(target) }), " ", counts], added || removed ? view : same);
  }

  function show() {
    state = stateInUrl();
    caduceus.place.remember({ pane: state });
    const { mode, base, target } = state;
    const panel = mode === "diff" ? diffPanel(base, target) : mode === "text" ? textPanel(target) : document.getElementById(mode);
    pane.querySelector(".shown")?.classList.remove("shown");
    panel?.classList.add("shown");
    panel?.querySelector(".diff")?.setAttribute("tabindex", "0"); // it scrolls, so a keyboard must reach it
    for (const button of document.querySelectorAll(".picks button, .modes [data-mode]")) {
      const [[key, value]] = Object.entries(button.dataset);
      button.setAttribute("aria-pressed", String(state[key]) === value);
    }
    if (withText.length && data.offers.name) offerTexts();
    panel?.querySelector(".rule").after(getting);
  }

  // Where the target has no text, as when the file was deleted, the last text before it.
  const savable = () => withText.findLast((index) => index <= state.target) ?? withText[0];
  const offered = (kind, index) => data.offers[kind]?.replaceAll(data.anyRevision, index);

  function offerTexts() {
    const own = state.mode === "blame" || state.mode === "upstream" ? withText.at(-1) : savable();
    const hasBase = state.mode === "diff" && withText.includes(state.base) && state.base !== own;
    const isShown = state.mode !== "diff" || own === state.target;
    const first = isShown ? _("Save this version ({label})", { label: label(own) }) : _("Save {label}", { label: label(own) });
    getting.replaceChildren(offer(own, first));
    if (hasBase) getting.append(offer(state.base, _("Save {label}", { label: label(state.base) })));
  }

  // A button that saves a revision, with what is wrong with that copy, and the commands that do better.
  function offer(index, words) {
    const { caveat, masked } = revisions[index];
    const row = element("div", {}, element("button", { className: "link", onclick: () => save(index) }, words));
    if (caveat) row.append(element("span", { className: "caveat" }, caveat));
    if (masked) row.append(...foldedCommand(_("Get the exact bytes"), offered("exact", index)));
    if (index !== withText.at(-1) || !data.isOnDisk) {
      const about = _("This writes it as it was into a new folder, and prints how to put that in place.");
      row.append(...foldedCommand(_("Get {label} back", { label: label(index) }), offered("restore", index), about));
    }
    return row;
  }

  function foldedCommand(summary, command, ...about) {
    if (!command) return [];
    const copy = element("button", { className: "link" }, _("Copy"));
    copy.dataset.copy = command;
    const line = element("span", { className: "command" }, element("code", {}, command), copy);
    return [element("details", {}, element("summary", {}, summary), line, ...about)];
  }

  function save(index) {
    const { bytes, masked } = revisions[index];
    const content = bytes ? Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0)) : textOf(index, data.lines);
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    element("a", { href, download: offered("name", masked ? `${index}.masked` : index) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  // The URL for a pressed button. A revision with nothing to compare it with is shown as a text.
  function hashFor({ base, target, mode }) {
    if (mode === "blame" || mode === "upstream") return mode;
    const to = Number(target ?? (revisions[state.target]?.runs ? state.target : savable()));
    const kept = state.base === to ? null : state.base;
    if (mode === "text" || (target && state.mode === "text")) return kept === null ? `text=${to}` : `text=${to}&base=${kept}`;
    const from = Number(base ?? kept ?? baseOf(to) ?? to);
    if (from !== to) return `base=${from}&target=${to}`;
    const later = known.find((index) => index > to);
    return target || later === undefined ? `text=${to}` : `base=${to}&target=${later}`;
  }

  // On a narrow screen the pane is below the chain, not beside it.
  function goToPane() {
    if (getComputedStyle(pane).position === "sticky") return;
    pane.scrollIntoView();
    pane.focus({ preventScroll: true });
  }

  const isAboutPane = () => /^#(d\d+$|base=|target=|text=|blame$|upstream$)/.test(location.hash);

  addEventListener("click", ({ target: button }) => {
    if (button.matches("[data-save]")) return save(Number(button.dataset.save));
    if (!button.matches(".picks button, .modes button")) return;
    history.pushState(null, "", `#${hashFor(button.dataset)}`);
    show();
    if (button.dataset.target) goToPane();
  });
  addEventListener("popstate", () => {
    const isNew = !history.state?.pane;
    show();
    if (isNew && isAboutPane()) setTimeout(goToPane);
  });
  addEventListener("DOMContentLoaded", () => isAboutPane() && !caduceus.place.isReturn && goToPane());
  pane.append(computed);
  show();
})();
