// A diff of any two texts, in the markup of `parts/diffs.html`.
"use strict";

caduceus.diff = (() => {
  const CONTEXT = 3;
  const MOST_EDITS = 4000; // the search needs memory for the square of this
  const MOST_LINES_BY_WORD = 200;
  const LONGEST_WORD_DIFF = 4000;
  const { element, spelled } = caduceus;

  // Myers's algorithm: the index pairs of a longest common subsequence, or none if the lists differ too much.
  function commonPairs(a, b) {
    const reach = [];
    const goesDown = (d, k) => k === -d || (k !== d && reach[d - 1][(k + d) / 2 - 1] < reach[d - 1][(k + d) / 2]);
    const start = (d, k) => (d === 0 ? 0 : goesDown(d, k) ? reach[d - 1][(k + d) / 2] : reach[d - 1][(k + d) / 2 - 1] + 1);

    function walkBack(d, k) {
      const pairs = [];
      for (; d >= 0; d--) {
        for (let x = reach[d][(k + d) / 2] - 1; x >= start(d, k); x--) pairs.push([x, x - k]);
        if (d) k += goesDown(d, k) ? 1 : -1;
      }
      return pairs.reverse();
    }

    for (let d = 0; d <= MOST_EDITS; d++) {
      reach.push(new Int32Array(d + 1));
      for (let k = -d; k <= d; k += 2) {
        let x = start(d, k);
        while (x < a.length && x - k < b.length && a[x] === b[x - k]) x++;
        reach[d][(k + d) / 2] = x;
        if (x >= a.length && x - k >= b.length) return walkBack(d, k);
      }
    }
    return [];
  }

  // Runs that are the same on both sides, and runs that one side has in place of the other's.
  function blocks(a, b) {
    // What only one side has cannot match, and leaving it out keeps a rewrite of a long text cheap.
    const shared = (side, other) => [...side.keys()].filter((index) => other.has(side[index]));
    const [inA, inB] = [shared(a, new Set(b)), shared(b, new Set(a))];
    const pairs = commonPairs(inA.map((i) => a[i]), inB.map((j) => b[j])).map(([i, j]) => [inA[i], inB[j]]);
    const found = [];
    let [x, y] = [0, 0];
    for (const [i, j] of [...pairs, [a.length, b.length]]) {
      if (i > x || j > y) found.push({ isSame: false, old: x, new: y, removed: i - x, added: j - y });
      if (i < a.length && found.at(-1)?.isSame) found.at(-1).count++;
      else if (i < a.length) found.push({ isSame: true, old: i, new: j, count: 1 });
      [x, y] = [i + 1, j + 1];
    }
    return found;
  }

  // Both lines with their changed words marked, or null where they have too little in common.
  function markWords(before, after) {
    if (before.length + after.length > LONGEST_WORD_DIFF) return null;
    const [a, b] = [before, after].map((line) => line.match(/⟦[^⟦⟧]*⟧|\w+|\s+|./gsu) ?? []);
    const sides = [[], []];
    let kept = 0;
    for (const block of blocks(a, b)) {
      const old = a.slice(block.old, block.old + (block.count ?? block.removed)).join("");
      const now = b.slice(block.new, block.new + (block.count ?? block.added)).join("");
      if (block.isSame) kept += 2 * old.length;
      [old, now].forEach((text, side) => sides[side].push(...(block.isSame || !text ? spelled(text) : [element("mark", {}, ...spelled(text))])));
    }
    return kept * 2 >= before.length + after.length ? sides : null;
  }

  // `flags` is markup that the build made.
  function row(tag, numbers, content, flags) {
    const line = element(tag, {}, ...numbers.map((number) => element("i", {}, number)), element("span", {}, ...content));
    if (flags) line.insertAdjacentHTML("beforeend", flags);
    return line;
  }

  function sameRows(lines, old, now, count) {
    const rows = new DocumentFragment();
    for (let n = 0; n < count; n++) rows.append(row("div", [old + n + 1, now + n + 1], spelled(lines[now + n])));
    return rows;
  }

  function fold(lines, old, now, count) {
    const button = element("button", { className: "fold" }, "⋯ ", ngettext("{count} unchanged line", "{count} unchanged lines", count));
    button.addEventListener("click", () => button.replaceWith(sameRows(lines, old, now, count)));
    return button;
  }

  function unchanged(lines, block, isFirst, isLast) {
    const [head, tail] = [isFirst ? 0 : CONTEXT, isLast ? 0 : CONTEXT];
    const part = (draw, from, count) => draw(lines, block.old + from, block.new + from, count);
    if (block.count <= head + tail + 1) return [part(sameRows, 0, block.count)];
    return [part(sameRows, 0, head), part(fold, head, block.count - head - tail), part(sameRows, block.count - tail, tail)];
  }

  function changed(a, b, block, flags) {
    const [old, now] = [a.slice(block.old, block.old + block.removed), b.slice(block.new, block.new + block.added)];
    const [removed, added] = [old.map(spelled), now.map(spelled)];
    let unpaired = old.length + now.length <= MOST_LINES_BY_WORD ? 0 : now.length;
    old.forEach((line, i) => {
      for (let j = unpaired; j < now.length; j++) {
        const marked = markWords(line, now[j]);
        if (marked) return ([removed[i], added[j], unpaired] = [...marked, j + 1]);
      }
    });
    return [
      ...removed.map((content, n) => row("del", [block.old + n + 1, ""], content, flags.get(`-${old[n]}`))),
      ...added.map((content, n) => row("ins", ["", block.new + n + 1], content, flags.get(`+${now[n]}`))),
    ];
  }

  function render(a, b, flags = new Map()) {
    const result = { added: 0, removed: 0, view: element("div", { className: "diff" }) };
    blocks(a, b).forEach((block, index, all) => {
      const rows = block.isSame ? unchanged(b, block, index === 0, index === all.length - 1) : changed(a, b, block, flags);
      for (const node of rows) result.view.append(node);
      result.added += block.added ?? 0;
      result.removed += block.removed ?? 0;
    });
    return result;
  }

  return { render, fold, row };
})();
