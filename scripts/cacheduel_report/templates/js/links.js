// A link unfolds whatever its target is folded into, and Back returns to the link.
const contents = document.getElementById("contents");
const marks = [...document.querySelectorAll("main :is(a, h1, p, summary)")];

function unfold(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  unfold(target);
  target.scrollIntoView();
}

// Folds that open above the reader move the page, so the place is kept by an element in view.
function rememberPlace(link) {
  const inView = (it) => it.checkVisibility() && it.getBoundingClientRect().top > 0;
  const mark = marks.includes(link) ? link : (marks.find(inView) ?? marks[0]);
  history.scrollRestoration = "manual";
  history.replaceState({ mark: marks.indexOf(mark), top: mark.getBoundingClientRect().top }, "");
}

function arrive() {
  const mark = marks[history.state?.mark];
  if (mark) scrollBy(0, mark.getBoundingClientRect().top - history.state.top);
  else reveal(location.hash);
}

listen("click", "a[href^='#']:not(.term)", (link) => {
  // A link to where the page is already adds nothing to the history.
  if (link.hash === location.hash) reveal(link.hash);
  else rememberPlace(link);
});
addEventListener("hashchange", arrive);
reveal(location.hash);

addEventListener("click", (event) => {
  if (!event.target.closest("#contents > summary")) contents.open = false;
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") contents.open = false;
});
