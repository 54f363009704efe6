// Draws a flame graph from the table of calls beside it, whose first figure is a call's share.
const FLAME = ".flames button";
const NARROWEST_FLAME = 0.003;
const NARROWEST_NAMED_FLAME = 0.025;
const callOfBox = new WeakMap();

/** The calls of one file have one warm colour. */
function hueOf(row) {
  const file = row.querySelector("small")?.textContent.replace(/:\d+$/, "") ?? "";
  return [...file].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 47, 0) + 6;
}

function addCall(graph, parts, call) {
  call.box = graph.appendChild(document.createElement("button"));
  call.box.textContent = call.name;
  call.box.tabIndex = call.caller ? -1 : 0;
  call.box.style.cssText = `--depth: ${call.depth}; --hue: ${hueOf(call.row)}`;
  callOfBox.set(call.box, call);
  let start = call.start;
  call.callees = parts.get(call.row).map((row) => {
    const share = Math.min(row.cells[1].dataset.value ?? 0, call.start + call.share - start);
    const name = row.cells[0].firstChild.textContent.trim();
    start += share;
    const callee = { row, name, share, start: start - share, depth: call.depth + 1, caller: call };
    return addCall(graph, parts, callee);
  });
  return call;
}

function zoomTo(chosen) {
  const graph = chosen.box.parentElement;
  for (const box of graph.children) box.hidden = true;
  let rows = 0;
  function place(call, left, width) {
    call.box.hidden = false;
    call.box.classList.toggle("caller", call.depth < Math.max(chosen.depth, 1));
    call.box.classList.toggle("narrow", width < NARROWEST_NAMED_FLAME);
    Object.assign(call.box.style, { left: `${100 * left}%`, width: `${100 * width}%` });
    rows = Math.max(rows, call.depth + 1);
  }
  for (let call = chosen.caller; call; call = call.caller) place(call, 0, 1);
  (function placeWithCallees(call) {
    if (!(call.share / chosen.share >= NARROWEST_FLAME)) return;
    place(call, (call.start - chosen.start) / chosen.share, call.share / chosen.share);
    call.callees.forEach(placeWithCallees);
  })(chosen);
  graph.style.setProperty("--rows", rows);
}

function figuresOf({ row }) {
  const headings = row.closest("table").tHead.rows[0].cells;
  const cells = [...row.cells].slice(1);
  return cells.map((it) => `${headings[it.cellIndex].textContent} ${it.textContent}`).join(", ");
}

/** Only that box is a stop of the Tab key. Its whole name, links and figures go under the graph. */
function chooseCall(call) {
  const graph = call.box.parentElement;
  graph.querySelector("[tabindex='0']").tabIndex = -1;
  call.box.tabIndex = 0;
  call.box.focus();
  const name = call.caller ? call.row.cells[0].cloneNode(true).childNodes : [];
  graph.nextElementSibling.replaceChildren(...name, call.caller ? `: ${figuresOf(call)}` : "");
}

function moveAmongCalls(box, event) {
  const call = callOfBox.get(box);
  const shown = [...box.parentElement.querySelectorAll(":not([hidden])")];
  const calls = shown.map((it) => callOfBox.get(it));
  const beside = calls.filter((it) => it.depth === call.depth);
  const next = {
    ArrowLeft: beside[beside.indexOf(call) - 1] ?? call,
    ArrowRight: beside[beside.indexOf(call) + 1] ?? call,
    ArrowUp: call.caller ?? call,
    ArrowDown: calls.find((it) => it.caller === call) ?? call,
    Escape: calls[0],
  }[event.key];
  if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (event.key === "Escape") zoomTo(next);
  chooseCall(next);
}

for (const graph of document.querySelectorAll(".flames")) {
  const body = graph.parentElement.querySelector("tbody");
  const all = { row: body, name: "all", share: 1, start: 0, depth: 0 };
  zoomTo(addCall(graph, partsOfRows(body), all));
}

listen("click", FLAME, (box) => {
  hideTip();
  zoomTo(callOfBox.get(box));
  chooseCall(callOfBox.get(box));
});
listen("keydown", FLAME, moveAmongCalls);
listen("pointerover", FLAME, (box, event) => {
  const call = callOfBox.get(box);
  if (!call.caller || isFinger(event)) return;
  showTip(`${call.row.cells[0].textContent}\n${figuresOf(call)}`, box.getBoundingClientRect());
});
listen("pointerout", FLAME, hideTip);
