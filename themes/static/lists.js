// Sorting and filtering. A list that spans pages loads all its rows when it is first sorted or filtered.
"use strict";

(() => {
  const STEP = 200;
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

  class Listing {
    constructor(root, number) {
      this.root = root;
      this.form = root.querySelector(".controls");
      this.container = root.querySelector("[data-rows]");
      this.more = root.querySelector(".more");
      this.original = [...this.container.children];
      this.limit = STEP;
      this.form.addEventListener("submit", (event) => event.preventDefault());
      this.form.addEventListener("input", () => this.update());
      this.more.addEventListener("click", () => this.update(this.limit + STEP));
      this.headings = [...root.querySelectorAll("th[data-sort]")];
      for (const heading of this.headings) {
        const onclick = () => this.sortBy(heading.dataset.sort);
        heading.replaceChildren(caduceus.element("button", { onclick }, heading.textContent));
      }
      this.buttons = [...document.querySelectorAll("button[data-filter]")].filter((button) => this.understands(button));
      for (const button of this.buttons) button.addEventListener("click", () => this.toggle(button));
      caduceus.place.keep(`list-${number}`, {
        save: () => ({ choices: [...new FormData(this.form)], limit: this.limit }),
        restore: ({ choices, limit }) => this.choose(choices, limit),
      });
    }

    choose(choices, limit) {
      for (const [name, value] of choices) if (this.form.elements[name]) this.form.elements[name].value = value;
      return this.update(limit);
    }

    // A button elsewhere on the page, such as a tile, stands for some choices: `data-filter="domain=devops"`.
    choicesOf(button) {
      return [...new URLSearchParams(button.dataset.filter)].filter(([name]) => this.form.elements[name]);
    }

    understands(button) {
      return this.choicesOf(button).length > 0;
    }

    isChosen(button) {
      return this.choicesOf(button).every(([name, value]) => this.form.elements[name].value === value);
    }

    async toggle(button) {
      const choices = this.isChosen(button) ? [] : this.choicesOf(button);
      this.form.reset();
      await this.choose(choices);
      this.root.closest("section").scrollIntoView({ block: "nearest" });
    }

    async allRows() {
      const url = this.root.dataset.allRows;
      if (!url) return this.original.filter((row) => !row.matches(".heading"));
      const html = (await caduceus.load(url)).join("");
      return [...caduceus.element("template", { innerHTML: html }).content.children];
    }

    sortBy(key) {
      const { sort } = this.form.elements;
      sort.value = sort.value === key ? reversed(key) : key;
      this.update();
    }

    markHeading(sort) {
      for (const heading of this.headings) {
        const isChosen = [sort, reversed(sort)].includes(heading.dataset.sort);
        if (isChosen) heading.setAttribute("aria-sort", sort.startsWith("-") ? "descending" : "ascending");
        else heading.removeAttribute("aria-sort");
      }
    }

    choices() {
      const { q, sort = "", ...facets } = Object.fromEntries(new FormData(this.form));
      const words = q.toLowerCase().split(/\s+/).filter(Boolean);
      return { words, sort, facets: Object.entries(facets).filter(([, value]) => value) };
    }

    async update(limit = STEP) {
      const { words, sort, facets } = this.choices();
      const turn = (this.turn = {});
      this.limit = limit;
      this.markHeading(sort);
      this.root.dataset.sort = sort;
      for (const button of this.buttons) button.setAttribute("aria-pressed", this.isChosen(button));
      if (!words.length && !sort && !facets.length) return this.show(null);
      const all = await (this.rows ??= this.allRows());
      if (turn !== this.turn) return;
      const rows = all.filter(
        (row) =>
          facets.every(([name, value]) => row.dataset[name] === value) &&
          words.every((word) => wordsOf(row).includes(word)),
      );
      this.show(sort ? sorted(rows, sort) : rows, all.length);
    }

    // With null, the page as it was written.
    show(rows, total) {
      if (!rows && !this.isChanged) return;
      this.isChanged = Boolean(rows);
      this.container.replaceChildren(...(rows ? this.withHeadings(rows.slice(0, this.limit)) : this.original));
      this.more.hidden = !rows || rows.length <= this.limit;
      this.root.querySelector(".pager")?.toggleAttribute("hidden", this.isChanged);
      const [found, all] = [rows?.length, total].map((count) => count?.toLocaleString("en"));
      const tally = rows?.length ? _("{found} of {all}", { found, all }) : _("Nothing matches");
      this.form.querySelector("output").value = rows ? tally : "";
    }

    withHeadings(rows) {
      const key = this.container.dataset.group;
      return rows.flatMap((row, index) => {
        if (!key || row.dataset[key] === rows[index - 1]?.dataset[key]) return [row];
        return [caduceus.element("li", { className: "heading" }, caduceus.element("h2", {}, row.dataset[key])), row];
      });
    }
  }

  const reversed = (sort) => (sort.startsWith("-") ? sort.slice(1) : `-${sort}`);
  const wordsOf = (row) => [row.dataset.day, row.textContent, row.dataset.id].join(" ").toLowerCase();

  function sorted(rows, sort) {
    const [sign, key] = sort.startsWith("-") ? [-1, sort.slice(1)] : [1, sort];
    const pairs = rows.map((row) => [row.dataset[key], row]);
    const isNumeric = pairs.every(([value]) => value && !Number.isNaN(Number(value)));
    const compare = isNumeric ? (a, b) => a - b : collator.compare;
    return pairs.sort(([a], [b]) => sign * compare(a, b)).map(([, row]) => row);
  }

  document.querySelectorAll(".listing").forEach((root, number) => new Listing(root, number));
})();
