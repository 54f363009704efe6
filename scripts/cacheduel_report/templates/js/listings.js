// A long table shows its first rows, or all of them, or those that have every word of a search.
function showRows(listing) {
  const search = listing?.querySelector("input");
  if (!search) return;
  const more = listing.querySelector(".more");
  const words = search.value.toLowerCase().split(" ").filter(Boolean);
  const most = more.getAttribute("aria-expanded") === "true" ? Infinity : listing.dataset.firstRows;
  let found = 0;
  for (const row of listing.querySelectorAll("tbody tr")) {
    const name = row.cells[0].textContent.toLowerCase();
    row.hidden = !words.every((word) => name.includes(word)) || ++found > most;
  }
  const count = found.toLocaleString("en");
  listing.querySelector("output").value = words.length ? `${count} found` : "";
  more.hidden = found <= listing.dataset.firstRows;
  more.textContent = most < found ? `Show all ${count} rows` : "Show fewer rows";
}

listen("input", ".listing", showRows);
listen("click", ".more", (more) => {
  more.setAttribute("aria-expanded", more.getAttribute("aria-expanded") !== "true");
  showRows(more.closest(".listing"));
});
