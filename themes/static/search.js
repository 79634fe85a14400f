// Search. The data is plain text in scripts, loaded on the first query and scanned as each arrives.
"use strict";

(() => {
  const FIRST_HITS = 8;
  const MORE_HITS = 50;
  const AROUND = 80;
  const { element, patternsOf } = caduceus;
  const { root, kinds, shards: urls } = JSON.parse(document.getElementById("index").textContent);
  const [input, status, results] = ["query", "search-status", "results"].map((id) => document.getElementById(id));
  const shards = [];
  let current = null;

  // The next one starts loading while this one is scanned.
  function shard(index) {
    for (const n of [index, index + 1]) if (n < urls.length) shards[n] ??= caduceus.load(root + urls[n]).catch(() => null);
    return shards[index];
  }

  function snippet(text, patterns) {
    const start = Math.max(text.search(patterns[0]) - AROUND, 0);
    const end = start + 3 * AROUND;
    const any = new RegExp(`(${patterns.map((pattern) => pattern.source).join("|")})`, "i");
    const pieces = text.slice(start, end).split(any).map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
    return element("p", {}, start ? "…" : "", ...pieces, end < text.length ? "…" : "");
  }

  class Group {
    constructor(name, patterns, limit = FIRST_HITS) {
      Object.assign(this, { patterns, hits: [], limit });
      this.count = element("span");
      this.list = element("ul", { className: "rows" });
      this.more = element("button", { className: "more" }, _("Show more"));
      const heading = element("div", { className: "rule" }, element("h2", {}, name), this.count);
      this.section = element("section", { hidden: true }, heading, this.list, this.more);
      this.more.addEventListener("click", () => {
        this.limit += MORE_HITS;
        this.draw();
      });
    }

    draw() {
      for (const [title, url, text] of this.hits.slice(this.list.children.length, this.limit)) {
        const href = url.replace(/#|$/, (sign) => `?${new URLSearchParams({ found: input.value })}${sign}`); // for `marks.js`
        const content = element("div", {}, element("a", { href }, title), snippet(text, this.patterns));
        this.list.append(element("li", { className: "hit" }, content));
      }
      this.count.textContent = this.hits.length.toLocaleString("en");
      this.section.hidden = !this.hits.length;
      this.more.hidden = this.hits.length <= this.limit;
    }
  }

  function scan(entries, patterns, groups) {
    let found = 0;
    for (const [kind, title, url, passages] of entries) {
      for (const [ending, text] of passages) {
        if (!patterns.every((pattern) => pattern.test(text))) continue;
        groups.get(kind).hits.push([title, root + url + ending, text]);
        found++;
      }
    }
    return found;
  }

  function tell(state, text) {
    status.dataset.state = state;
    status.textContent = text;
  }

  async function search(limits = {}) {
    const patterns = patternsOf(input.value);
    const groups = (current = new Map(kinds.map(([kind, name]) => [kind, new Group(name, patterns, limits[kind])])));
    results.replaceChildren(...[...groups.values()].map((group) => group.section));
    if (!patterns.length) return tell("idle", "");
    const started = performance.now();
    let [found, missing, rested] = [0, 0, started];
    tell("searching", _("Searching…"));
    for (const index of urls.keys()) {
      const entries = await shard(index);
      if (groups !== current) return;
      if (entries) found += scan(entries, patterns, groups);
      else missing++;
      if (index && performance.now() - rested < 100) continue;
      groups.forEach((group) => group.draw());
      const share = `${Math.floor((100 * (index + 1)) / urls.length)}%`;
      tell("searching", ngettext("{count} result so far; {share} searched…", "{count} results so far; {share} searched…", found, { share }));
      await new Promise((resume) => setTimeout(resume)); // lets the page paint and take keys
      rested = performance.now();
    }
    if (groups !== current) return;
    groups.forEach((group) => group.draw());
    status.dataset.ms = Math.round(performance.now() - started);
    const outcome = found ? ngettext("{count} result.", "{count} results.", found) : _("Nothing was found.");
    const gaps = ngettext(
      "{count} search file could not be loaded; was the whole folder copied?",
      "{count} search files could not be loaded; was the whole folder copied?",
      missing,
    );
    tell("done", missing ? `${outcome} ${gaps}` : outcome);
  }

  function followUrl(limits) {
    const query = new URLSearchParams(location.hash.slice(1)).get("q");
    if (query === null && location.hash) return;
    input.value = query ?? "";
    return search(limits);
  }

  input.form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("input", () => {
    history.replaceState(history.state, "", `#${new URLSearchParams({ q: input.value })}`);
    search();
  });
  addEventListener("hashchange", () => followUrl());
  caduceus.place.keep("search", {
    save: () => Object.fromEntries([...(current ?? [])].map(([kind, group]) => [kind, group.limit])),
    restore: followUrl,
  });
  if (!caduceus.place.isReturn) {
    input.focus();
    followUrl();
  }
})();
