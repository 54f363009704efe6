// A heading sorts its table, and a second click reverses it.
const alphabet = new Intl.Collator("en", { numeric: true });

function sortedRows(rows, column, sign) {
  const value = (row) => row.cells[column]?.dataset.value;
  // Without its separators, 9,000 comes before 10,000.
  const text = (row) => row.cells[column]?.textContent.replace(/(\d),(?=\d)/g, "$1") ?? "";
  const valued = rows.filter(value).sort((a, b) => sign * (value(a) - value(b)));
  const others = rows.filter((row) => !value(row));
  if (valued.length === 0) others.sort((a, b) => sign * alphabet.compare(text(a), text(b)));
  return [...valued, ...others];
}

/** The rows that are indented under each row. Those that are not indented are under `body`. */
function partsOfRows(body) {
  const path = [body];
  const parts = new Map([[body, []]]);
  for (const row of body.rows) {
    const depth = Number(row.dataset.depth ?? 0);
    parts.set(row, []).get(path[depth]).push(row);
    path[depth + 1] = row;
  }
  return parts;
}

function sortBy(heading) {
  if (heading.closest(".in-order")) return;
  const body = heading.closest("table").tBodies[0];
  // In a profile, the largest figures matter most.
  const firstSign = heading.closest(".profile") && heading.cellIndex > 0 ? -1 : 1;
  const sign = { ascending: -1, descending: 1 }[heading.getAttribute("aria-sort")] ?? firstSign;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const parts = partsOfRows(body);
  body.replaceChildren();
  (function appendPartsOf(whole) {
    for (const row of sortedRows(parts.get(whole), heading.cellIndex, sign)) {
      body.append(row);
      appendPartsOf(row);
    }
  })(body);
  showRows(heading.closest(".listing"));
}

listen("click", "th", sortBy);
