// Comforts only: every page can be read without this script.
/* global document, location, addEventListener, innerHeight, scrollTo */

const DAY = { dateStyle: "medium" };
const formats = [DAY, { ...DAY, timeStyle: "short" }].map((each) => new Intl.DateTimeFormat(undefined, each));

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    const format = formats[Number(time.textContent.endsWith("UTC"))];
    time.textContent = format.format(new Date(time.dateTime));
  }
}

/** A link may lead to a comment in a folded thread. */
function unfold(element) {
  for (let fold; (fold = element.closest("details:not([open])"));) fold.open = true;
}

const hashTarget = () => document.getElementById(location.hash.slice(1));

/** The row, comment or file that an element is in, or that begins in it. */
function stopOf(element) {
  return element.closest(".stop") ?? element.closest(".rows > li, details")?.querySelector(".stop");
}

function focus(stop) {
  if (stop.tabIndex < 0) stop.tabIndex = -1;
  stop.focus({ preventScroll: true });
}

function goToTarget() {
  const target = hashTarget();
  if (!target) return;
  unfold(target);
  target.scrollIntoView();
  const stop = stopOf(target);
  if (stop) focus(stop);
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Goes to the next or the previous of `stops`: from the focus while that is in view, or else from what is. */
function move(step, stops) {
  const here = stopOf(document.activeElement);
  const side = step > 0 ? document.DOCUMENT_POSITION_FOLLOWING : document.DOCUMENT_POSITION_PRECEDING;
  const isAhead = (stop) => {
    if (here && isInView(here)) return here.compareDocumentPosition(stop) & side;
    const { top, bottom } = (
      stop.checkVisibility() ? stop : stop.closest("details:not([open])")
    ).getBoundingClientRect();
    return step > 0 ? bottom > 0 : top < 0;
  };
  const next = step > 0 ? stops.find(isAhead) : stops.findLast(isAhead);
  if (!next) return false;
  if (next.localName !== "summary") unfold(next);
  focus(next);
  (next.closest(".rows > li") ?? next).scrollIntoView({
    block: next.localName === "a" ? "nearest" : "start",
  });
  return true;
}

const all = (selector) => [...document.querySelectorAll(selector)];
const visibleStops = () => all(".stop").filter((stop) => stop.checkVisibility());

/** After the last one, it begins again with the first. */
function cycle(stops) {
  if (move(1, stops) || stops.length === 0) return;
  document.activeElement.blur();
  scrollTo(0, 0);
  move(1, stops);
}

function nextNew() {
  if (document.getElementById("show-open")?.checked) document.getElementById("show-all").checked = true;
  cycle(all(".comment.new, .rows > li:has(.news, .change) .stop"));
}

/** It lands on the thread's heading, with its code in view. */
function nextOpen() {
  if (document.getElementById("show-new")?.checked) document.getElementById("show-all").checked = true;
  cycle(all(".is-open > .thread > summary"));
}

/** Only on an item's page, since a slip of the finger should not mark a whole briefing. A filter can hide the button. */
function markRead() {
  const button = document.querySelector("#buttons [action$=read] button");
  if (button?.checkVisibility()) button.click();
}

const KEYS = new Map([
  ["/", () => document.querySelector("input[type=search]").select()],
  ["j", () => move(1, visibleStops())],
  ["k", () => move(-1, visibleStops())],
  ["m", markRead],
  ["n", nextNew],
  ["o", nextOpen],
  ["u", () => document.querySelector(".confirmation button")?.click()],
]);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=radio]), select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (event.key === "Escape") {
    document.querySelector(".confirmation")?.remove();
  } else if (KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
});

addEventListener("click", (event) => {
  // The second half of a double click would land on the next page, whose next row has moved under the pointer.
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
  const comment = event.target.closest(".comment");
  if (comment && !comment.contains(document.activeElement) && document.getSelection().isCollapsed)
    focus(comment);
});
addEventListener("hashchange", goToTarget);
showLocalTimes();
// This waits for place.js, which must first note how the folds were sent.
addEventListener("DOMContentLoaded", goToTarget);
