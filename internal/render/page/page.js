"use strict";
// Filter, search and links. Their state is the address: "#TARGET:CASE:TRIAL?show=STATUS&q=WORDS".
// The page is whole without them. No text of the report is ever written as markup.
(() => {
  const tools = document.querySelector("report-filter");
  if (!tools) return;
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const [search, unfold, clear, output] = [".search", ".unfold", ".clear", "output"].map((s) => tools.querySelector(s));
  const choices = all(tools, "[name=show]");

  // A part is what is shown or hidden as one: a case, a rule, or all else that is said of a target.
  const targets = all(document, "report-filter ~ .target").map((node) => ({
    node,
    path: node.querySelector("h2").textContent,
    about: { node },
    items: all(node, ".item").map((node) => ({ node, status: node.dataset.status })),
    blamed: node.querySelector(".blamed") !== null,
  }));
  const total = targets.flatMap((target) => target.items).filter((item) => item.status).length;

  // Only the report's own text is searched, not the labels that every case has.
  const textsOf = (part) =>
    (part.texts ??= all(part.node, ":is(.text, .lines)" + (part.node.matches(".item") ? "" : ":not(.item *)")));
  const has = (part, word) => word.test((part.text ??= textsOf(part).map((text) => text.textContent).join("\n")));
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  // Marking. Only parts near the screen get marks, since a word may occur in thousands of cases.

  const marks = new Highlight();
  CSS.highlights.set("match", marks);
  let anyWord, unmarked;

  // matchesIn finds words that run across the elements in a text, too.
  function* matchesIn(part) {
    for (const text of textsOf(part)) {
      const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
      let node = walker.nextNode(), start = 0;
      const point = (offset) => {
        for (; offset > start + node.length; node = walker.nextNode()) start += node.length;
        return [node, offset - start];
      };
      for (const match of text.textContent.matchAll(anyWord)) {
        const range = new Range();
        range.setStart(...point(match.index));
        range.setEnd(...point(match.index + match[0].length));
        yield range;
      }
    }
  }

  const nearScreen = new IntersectionObserver((entries) => {
    for (const { target: node, isIntersecting } of entries) {
      if (!isIntersecting || !unmarked.has(node)) continue;
      for (const range of matchesIn(unmarked.get(node))) marks.add(range);
      unmarked.delete(node);
      nearScreen.unobserve(node);
    }
  }, { rootMargin: "100%" });

  function mark(parts) {
    marks.clear();
    nearScreen.disconnect();
    unmarked = new Map(parts.map((part) => [part.node, part]));
    for (const node of unmarked.keys()) nearScreen.observe(node);
  }

  // Folding. What a filter unfolds, the next one folds again.

  const lent = new Set();

  function unfoldTo(node, lend) {
    for (; (node = node.closest("details")); node = node.parentElement) {
      if (!lend) lent.delete(node);
      else if (!node.open) lent.add(node);
      node.open = true;
    }
  }

  // showMatch unfolds a part to its first match of a word, unless one is in sight.
  function showMatch(part, word) {
    const ranges = [...matchesIn(part)].filter((range) => word.test(range));
    const holder = (range) => range.endContainer.parentElement;
    const folded = (node) => (node.closest("summary")?.parentElement.parentElement ?? node).closest("details:not([open])");
    const range = ranges.find((range) => !folded(holder(range))) ?? ranges[0];
    if (!range) return;
    if (folded(holder(range))) unfoldTo(holder(range), true);
    const box = holder(range).closest(".text, .lines");
    if (box.scrollHeight > box.clientHeight) {
      box.scrollTop += range.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
    }
  }

  // The reader's place. It outlasts filters that hide it, until the reader scrolls.

  const places = targets.flatMap((target) => [
    target.node.firstElementChild, ...all(target.node, ".about:not(:has(.item)), .item"),
  ]);
  const isShown = (node) => !node.closest(".out") && node.checkVisibility();
  let place;

  function keepingPlace(change) {
    const { top, bottom } = tools.getBoundingClientRect();
    if (!place || Math.abs(place.scrollY - scrollY) > 1) {
      const index = top > 0 ? -1 : places.findIndex((node) => isShown(node) && node.getBoundingClientRect().bottom > bottom);
      place = { index, top: places[index]?.getBoundingClientRect().top };
    }
    change();
    if (place.index >= 0) {
      const node = places.slice(place.index).find(isShown) ?? places.findLast(isShown);
      const wanted = node === places[place.index] ? place.top : tools.getBoundingClientRect().bottom;
      if (node) scrollBy(0, node.getBoundingClientRect().top - wanted);
    }
    place.scrollY = scrollY;
  }

  // Filtering.

  const chosen = () => choices.find((choice) => choice.checked).value;

  function filter() {
    const status = chosen(), typed = search.value.split(/\s+/).filter(Boolean).map(literal);
    const words = typed.map((word) => new RegExp(word, "iu")), on = status !== "" || words.length > 0;
    for (const node of lent) node.open = false;
    lent.clear();
    const found = [];
    for (const target of targets) {
      const rest = words.filter((word) => !word.test(target.path)), before = found.length;
      for (const item of target.items) {
        const shown = (!status || item.status === status) && rest.every((word) => has(item, word));
        item.node.classList.toggle("out", !shown);
        if (shown) found.push(item);
      }
      target.node.classList.toggle("emptied", found.length === before);
      if (!status && rest.every((word) => has(target.about, word))) found.push(target.about);
      target.node.classList.toggle("out", found.length === before && !target.blamed);
      if (on && found.length > before) unfoldTo(target.node, true);
    }
    anyWord = new RegExp(typed.join("|"), "giu");
    mark(words.length > 0 ? [...found, ...targets.map((target) => target.about)] : []);
    const few = 10;
    if (found.length <= few) for (const part of found) words.forEach((word) => showMatch(part, word));
    tools.classList.toggle("on", on);
    output.value = on ? describe(status, found) : "";
  }

  function describe(status, found) {
    const terms = [status, search.value.trim() && `“${search.value.trim()}”`].filter(Boolean).join(" and ");
    const number = (n) => n.toLocaleString("en"), items = found.filter((part) => part.status).length;
    const noun = tools.dataset.noun + (total === 1 ? "" : "s");
    if (found.length === 0) return `Filtered by ${terms}: nothing matches.`;
    if (items === 0) return `Filtered by ${terms}: found outside the ${noun}.`;
    return `Filtered by ${terms}: ${number(items)} of ${number(total)} ${noun}.`;
  }

  // The address.

  let goal = "";

  function writeAddress() {
    const query = String(new URLSearchParams([["show", chosen()], ["q", search.value]].filter(([, value]) => value)));
    const fragment = goal + (query && `?${query}`);
    history.replaceState(null, "", location.href.split("#")[0] + (fragment && `#${fragment}`));
  }

  function setFilter(status, words) {
    (choices.find((choice) => choice.value === status) ?? choices[0]).checked = true;
    search.value = words;
    filter();
  }

  // go unfolds the goal. A filter that would hide it gives way.
  function go() {
    const node = document.getElementById(goal);
    for (const before of all(document, ".goal")) before.classList.remove("goal");
    if (!node) return;
    if (node.closest(".out")) {
      setFilter("", "");
      writeAddress();
    }
    unfoldTo(node, false);
    const box = node.matches(".inside") ? node.parentElement : node;
    box.classList.add("goal");
    box.querySelector(":scope > summary, :scope > h4 a")?.focus({ preventScroll: true, focusVisible: false });
    // The browser scrolls to the id by itself too, and a heading above it may have several lines.
    node.style.setProperty("--heading", `${node.getBoundingClientRect().top - box.getBoundingClientRect().top}px`);
    node.scrollIntoView();
  }

  // nearest takes names as people type them. For a trial or a case that this run lacks, it returns what would hold it.
  function nearest(typed) {
    const hex = (byte) => "~" + byte.toString(16).padStart(2, "0").toUpperCase();
    const names = typed.replace(/[^\w./:~-]+/g, (text) => [...new TextEncoder().encode(text)].map(hex).join("")).split(":");
    while (names.length > 0 && !document.getElementById(names.join(":"))) names.pop();
    return names.join(":");
  }

  function readAddress() {
    const [anchor, ...query] = location.hash.slice(1).split("?"), params = new URLSearchParams(query.join("?"));
    // Some programs escape the colons, slashes and tildes of a link. Parsing it as a value never throws.
    goal = nearest(new URLSearchParams(`goal=${anchor.replace(/[+&]/g, encodeURIComponent)}`).get("goal"));
    setFilter(params.get("show"), params.get("q") ?? "");
    go();
  }

  function changeFilter(change) {
    keepingPlace(change);
    if (document.getElementById(goal)?.closest(".out")) goal = "";
    writeAddress();
  }

  tools.addEventListener("input", () => changeFilter(filter));
  clear.addEventListener("click", () => {
    changeFilter(() => setFilter("", ""));
    search.focus({ preventScroll: true });
  });
  addEventListener("hashchange", readAddress);
  document.addEventListener("click", (event) => {
    // What the reader folds or unfolds stays so.
    const summary = event.target.closest("summary"), link = event.target.closest("a");
    for (let node = summary; node; node = node.parentElement) lent.delete(node);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "");
    goal = link.hash.slice(1);
    writeAddress();
    go();
  });

  function setUnfolded(open) {
    unfold.value = open ? "open" : "";
    unfold.textContent = open ? "Fold all" : "Unfold all";
  }

  unfold.addEventListener("click", () => {
    const open = !unfold.value;
    setUnfolded(open);
    lent.clear();
    place = undefined;
    keepingPlace(() => {
      for (const node of all(document, "details")) node.open = open || (targets.length === 1 && node.matches(".target"));
    });
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
      search.select();
    } else if (event.key === "Escape" && !event.isComposing) {
      changeFilter(() => setFilter("", ""));
    }
  });

  customElements.define("report-filter", class extends HTMLElement {});
  setUnfolded(false);
  readAddress();
})();
