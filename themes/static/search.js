// Search. The data is plain text in scripts, loaded on the first query and scanned as each arrives.
"use strict";

(() => {
  const FIRST_HITS = 8;
  const MORE_HITS = 50;
  const AROUND = 80;
  const { element, counted } = caduceus;
  const { root, kinds, shards: urls } = JSON.parse(document.getElementById("index").textContent);
  const [input, status, results] = ["query", "search-status", "results"].map((id) => document.getElementById(id));
  const shards = [];
  let current = null;

  // The next one starts loading while this one is scanned.
  function shard(index) {
    for (const n of [index, index + 1]) if (n < urls.length) shards[n] ??= caduceus.load(root + urls[n]).catch(() => null);
    return shards[index];
  }

  function patternsOf(query) {
    const terms = [...query.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => (phrase ?? word).trim()).filter(Boolean);
    const literal = (term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    return terms.sort((a, b) => b.length - a.length).map((term) => new RegExp(literal(term), "i"));
  }

  function snippet(text, patterns) {
    const start = Math.max(text.search(patterns[0]) - AROUND, 0);
    const end = start + 3 * AROUND;
    const any = new RegExp(`(${patterns.map((pattern) => pattern.source).join("|")})`, "i");
    const pieces = text.slice(start, end).split(any).map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
    return element("p", {}, start ? "…" : "", ...pieces, end < text.length ? "…" : "");
  }

  class Group {
    constructor(kind, patterns) {
      Object.assign(this, { patterns, hits: [], limit: FIRST_HITS });
      this.count = element("span");
      this.list = element("ul", { className: "rows" });
      this.more = element("button", { className: "more" }, "Show more");
      const heading = element("div", { className: "rule" }, element("h2", {}, kind), this.count);
      this.section = element("section", { hidden: true }, heading, this.list, this.more);
      this.more.addEventListener("click", () => {
        this.limit += MORE_HITS;
        this.draw();
      });
    }

    draw() {
      for (const [title, href, text] of this.hits.slice(this.list.children.length, this.limit)) {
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

  async function search() {
    const patterns = patternsOf(input.value);
    const groups = (current = new Map(kinds.map((kind) => [kind, new Group(kind, patterns)])));
    results.replaceChildren(...[...groups.values()].map((group) => group.section));
    if (!patterns.length) return tell("idle", "");
    const started = performance.now();
    let [found, missing, rested] = [0, 0, started];
    tell("searching", "Searching…");
    for (const index of urls.keys()) {
      const entries = await shard(index);
      if (groups !== current) return;
      if (entries) found += scan(entries, patterns, groups);
      else missing++;
      if (index && performance.now() - rested < 100) continue;
      groups.forEach((group) => group.draw());
      tell("searching", `${counted(found, "result")} so far; ${Math.floor((100 * (index + 1)) / urls.length)}% searched…`);
      await new Promise((resume) => setTimeout(resume)); // lets the page paint and take keys
      rested = performance.now();
    }
    if (groups !== current) return;
    groups.forEach((group) => group.draw());
    status.dataset.ms = Math.round(performance.now() - started);
    const gaps = missing ? ` ${counted(missing, "search file")} could not be loaded; was the whole folder copied?` : "";
    tell("done", (found ? `${counted(found, "result")}.` : "Nothing was found.") + gaps);
  }

  function followUrl() {
    const query = new URLSearchParams(location.hash.slice(1)).get("q");
    if (query === null && location.hash) return;
    input.value = query ?? "";
    search();
  }

  input.form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("input", () => {
    history.replaceState(null, "", `#${new URLSearchParams({ q: input.value })}`);
    search();
  });
  addEventListener("hashchange", followUrl);
  followUrl();
})();
