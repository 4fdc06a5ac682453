"use strict";
// Filter and search. The page is whole without them, so their controls start hidden.
(() => {
  const tools = document.getElementById("tools");
  if (!tools) return;
  const search = document.getElementById("search");
  const unfold = document.getElementById("unfold");
  const targets = [...document.querySelectorAll(".target")].map((node) => ({
    node,
    path: node.querySelector("h2").textContent.toLowerCase(),
    cases: [...node.querySelectorAll(".case")].map((node) => ({ node })),
    wasOpen: node.open,
  }));
  const total = targets.reduce((sum, target) => sum + target.cases.length, 0);
  let filtering = false;

  // Only the report's own text is searched, not the labels that every case has.
  const textOf = (row) =>
    (row.text ??= [...row.node.querySelectorAll(".text")].map((node) => node.textContent).join("\n").toLowerCase());

  function filter() {
    const group = tools.querySelector(":checked").value;
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const wasFiltering = filtering;
    filtering = group !== "all" || words.length > 0;
    let shown = 0;
    for (const target of targets) {
      const rest = words.filter((word) => !target.path.includes(word));
      const before = shown;
      for (const row of target.cases) {
        const inGroup = group === "all" || row.node.classList.contains(group);
        row.node.hidden = !inGroup || !rest.every((word) => textOf(row).includes(word));
        if (!row.node.hidden) shown++;
      }
      const byPath = group === "all" && rest.length === 0;
      target.node.hidden = shown === before && !byPath;
      target.node.classList.toggle("narrowed", !byPath);
      if (!wasFiltering) target.wasOpen = target.node.open;
      target.node.open = filtering || target.wasOpen;
    }
    const nothing = targets.every((target) => target.node.hidden);
    const count = total > 0 ? `${shown} of ${total} shown` : "";
    document.getElementById("shown").value = !filtering ? "" : nothing ? "Nothing matches" : count;
  }

  tools.addEventListener("input", filter);
  unfold.addEventListener("click", () => {
    const open = unfold.classList.toggle("on");
    unfold.textContent = open ? "Fold all" : "Unfold all";
    for (const target of targets) {
      target.node.open = open || targets.length === 1;
      for (const row of target.cases) row.node.open = open;
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.select();
    } else if (event.key === "Escape") {
      search.value = "";
      tools.querySelector("[value=all]").checked = true;
      filter();
    }
  });
  tools.hidden = false;
})();
