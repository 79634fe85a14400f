// What a query matches, and marking that on the page that a search result leads to.
"use strict";

caduceus.patternsOf = (() => {
  const MARKUP = "(?:[*`~[]|\\]\\([^)\\s]{0,300}\\)){0,6}"; // what Markdown may put between any two characters
  const ALIKE = ["'‘’", '"“”'];

  function character(one, isRendered) {
    if (/\s/.test(one)) return "[\\s_]*\\s[\\s_>]*";
    const alike = ALIKE.find((group) => group.includes(one));
    const literal = alike ? `[${alike}]` : one.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
    return isRendered && "*`".includes(one) ? `${literal}?` : literal;
  }

  function pattern(term, isRendered) {
    const characters = [...term.replace(/\s+/g, " ")];
    const isPlain = isRendered || /[*`~[\]]/.test(term); // a query that has markup means that markup
    return new RegExp(characters.map((one) => character(one, isRendered)).join(isPlain ? "" : MARKUP), "i");
  }

  // One for each word or quoted phrase, the longest first. `isRendered` is for text whose Markdown is gone.
  return (query, isRendered = false) =>
    [...query.matchAll(/["“”「]([^"“”「」]+)["“”」]|\S+/g)]
      .map(([word, phrase]) => (phrase ?? word).trim())
      .filter(Boolean)
      .sort((a, b) => b.length - a.length)
      .map((term) => pattern(term, isRendered));
})();

(() => {
  const MOST_MARKS = 100;

  function textNodesOf(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("script, option")) nodes.push(walker.currentNode);
    return nodes;
  }

  // Wrap each match, in as many pieces as it crosses elements, and give the first piece.
  function mark(root, pattern) {
    const nodes = textNodesOf(root);
    const matches = [...nodes.map((node) => node.data).join("").matchAll(new RegExp(pattern, "gi"))];
    const spans = matches.filter(([text]) => text).slice(0, MOST_MARKS).map(({ index, 0: text }) => [index, index + text.length]);
    let [start, first] = [0, null];
    for (const node of nodes) {
      const end = start + node.length;
      const marks = spans.filter(([from, to]) => from < end && to > start).reverse().map(([from, to]) => {
        const range = new Range();
        range.setStart(node, Math.max(from - start, 0));
        range.setEnd(node, Math.min(to, end) - start);
        const element = caduceus.element("mark", { className: "found" });
        range.surroundContents(element);
        return element;
      });
      first ??= marks.at(-1);
      start = end;
    }
    return first;
  }

  addEventListener("load", () => {
    const query = caduceus.arrival.get("found") ?? history.state?.found;
    if (!query) return;
    caduceus.place.remember({ found: query });
    const root = document.querySelector(".panel.shown") ?? caduceus.target() ?? document.querySelector("main");
    const first = caduceus.patternsOf(query, true).map((pattern) => mark(root, pattern)).find(Boolean);
    if (!first || caduceus.place.isReturn) return;
    for (let fold = first; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    first.scrollIntoView({ block: "center" });
  });
})();
