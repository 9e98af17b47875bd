// Keeps the reader's place across Back, a reload and an action: the folds, the scroll position and the focus.
// It runs after page.js, as a part of the same script.
/* global document, location, addEventListener, history, scrollBy, scrollTo, scrollY */
/* global all, focus, hashTarget, stopOf */

/** A fold is named by the nearest id, since a sync may have changed how many come before it. */
function foldsByName() {
  const counts = new Map();
  return all("details").map((fold) => {
    const id = fold.id || (fold.querySelector("[id]") ?? fold.closest("[id]")).id;
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return [`${id} ${counts.get(id)}`, fold];
  });
}

const address = new URL(location.href);
const isAfterAction = address.searchParams.has("done");
address.searchParams.delete("done");
const placeKey = address.pathname + address.search;
/** Only the folds that the reader has moved are kept. The others follow the page, which opens those with news. */
const foldsAsSent = new Map(foldsByName().map(([, fold]) => [fold, fold.open]));
let rowTop;

function savePlace() {
  const moved = foldsByName().filter(([, fold]) => fold.open !== foldsAsSent.get(fold));
  const { activeElement: focused } = document;
  const place = {
    folds: Object.fromEntries(moved.map(([name, fold]) => [name, fold.open])),
    scroll: scrollY,
    rowTop,
    focus: focused.closest("main [id]")?.id,
    onButton: focused.localName === "button",
  };
  sessionStorage.setItem(placeKey, JSON.stringify(place));
}

function restorePlace(place) {
  for (const [name, fold] of foldsByName()) fold.open = place.folds[name] ?? fold.open;
  scrollTo(0, place.scroll);
  const row = isAfterAction && hashTarget();
  // The row to go on with takes the place of the one that was acted on.
  if (row && place.rowTop !== undefined) scrollBy(0, row.getBoundingClientRect().top - place.rowTop);
  const element = row || document.getElementById(place.focus);
  const isButtonKept = element && !row && place.onButton && !element.matches("li");
  const stop = isButtonKept ? (element.querySelector("button") ?? element) : element && stopOf(element);
  if (stop) focus(stop);
}

addEventListener(
  "submit",
  ({ target }) => (rowTop = target.closest(".rows > li")?.getBoundingClientRect().top),
);
addEventListener("pagehide", savePlace);
// The browser does its own scrolling first, to a fragment or to where it last was.
addEventListener("pageshow", ({ persisted }) => {
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const place = !persisted && (isReturn || isAfterAction) && JSON.parse(sessionStorage.getItem(placeKey));
  if (place) restorePlace(place);
  if (isAfterAction) history.replaceState(null, "", placeKey);
});
