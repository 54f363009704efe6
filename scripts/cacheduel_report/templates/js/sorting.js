// A heading sorts its table, and a second click reverses it.
const alphabet = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  if (heading.closest(".profile, .source")) return; // their order is their meaning
  const column = heading.cellIndex;
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const rows = [...body.rows];
  const value = (row) => row.cells[column]?.dataset.value;
  // Without its separators, 9,000 comes before 10,000.
  const text = (row) => row.cells[column]?.textContent.replace(/(\d),(?=\d)/g, "$1") ?? "";
  const valued = rows.filter(value).sort((a, b) => sign * (value(a) - value(b)));
  const others = rows.filter((row) => !value(row));
  if (valued.length === 0) others.sort((a, b) => sign * alphabet.compare(text(a), text(b)));
  body.append(...valued, ...others);
}

listen("click", "th", sortBy);
