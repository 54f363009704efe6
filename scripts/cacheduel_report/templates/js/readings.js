// Reads out a chart's values: the one nearest to the pointer, or one by one with the arrow keys.
const readingsByPanel = new WeakMap();
const cursor = document.createElementNS("http://www.w3.org/2000/svg", "circle");
cursor.setAttribute("class", "cursor");
cursor.setAttribute("r", 6);
let currentReading = null;

function shownReadings(panel) {
  if (!readingsByPanel.has(panel)) {
    const all = JSON.parse(panel.dataset.readings);
    readingsByPanel.set(panel, all.map(([x, y, series, text]) => ({ x, y, series, text })));
  }
  const chart = panel.closest(".chart");
  return readingsByPanel.get(panel).filter((it) => isShown(chart, it.series));
}

function stopReading() {
  if (!currentReading) return;
  singleOut(cursor.closest(".chart"), null);
  cursor.remove();
  currentReading = null;
  hideTip();
}

function read(panel, reading) {
  if (reading === currentReading) return;
  stopReading();
  if (!reading) return;
  currentReading = reading;
  cursor.setAttribute("cx", reading.x);
  cursor.setAttribute("cy", reading.y);
  panel.append(cursor);
  // Rows have their names beside them. Only lines need telling apart.
  if (!panel.matches(".rows")) singleOut(panel.closest(".chart"), reading.series);
  showTip(reading.text, cursor.getBoundingClientRect());
}

function readNearest(panel, event) {
  const toPanel = panel.getScreenCTM().inverse();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPanel);
  const [across, down] = [!panel.matches(".rows"), !panel.matches(".columns")];
  const distance = (it) => Math.hypot(across * (it.x - at.x), down * (it.y - at.y));
  read(panel, shownReadings(panel).sort((a, b) => distance(a) - distance(b))[0]);
}

/** From the top down: those at the current x, or all if there are no others at it. */
function columnOf(panel, readings) {
  const aligned = readings.filter((it) => it.x === currentReading.x);
  const column = aligned.length > 1 && !panel.matches(".rows") ? aligned : readings;
  return column.sort((a, b) => a.y - b.y);
}

function readNext(panel, event) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const readings = shownReadings(panel);
  if (!readings.includes(currentReading)) return read(panel, readings[0]);
  const order = /Up|Down/.test(event.key) ? columnOf(panel, readings) : readings;
  read(panel, order.at((order.indexOf(currentReading) + step) % order.length));
}

addEventListener("pointerdown", stopReading, { capture: true });
addEventListener("keydown", (event) => event.key === "Escape" && stopReading());
listen("pointerdown", ".panel", readNearest);
listen("pointermove", ".panel", readNearest);
listen("pointerout", ".panel", (panel, event) => {
  if (!isFinger(event) && !panel.contains(event.relatedTarget)) stopReading();
});
listen("focusin", ".panel:focus-visible", (panel) => read(panel, shownReadings(panel)[0]));
listen("focusout", ".panel", (panel) => panel.contains(cursor) && stopReading());
listen("keydown", ".panel", readNext);
