function sortBy(heading) {
  const column = heading.cellIndex;
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const rows = [...table.tBodies[0].rows];
  const value = (row) => row.cells[column]?.dataset.value;
  const text = (row) => row.cells[column]?.textContent ?? "";
  const valued = rows.filter(value).sort((a, b) => sign * (value(a) - value(b)));
  const others = rows.filter((row) => !value(row));
  if (valued.length === 0) others.sort((a, b) => sign * text(a).localeCompare(text(b)));
  table.tBodies[0].append(...valued, ...others);
}

for (const heading of document.querySelectorAll("table.sortable th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
