// Comforts only: every page can be read without this script.
/* global document, location, addEventListener */

const DAY = { dateStyle: "medium" };
const formats = [DAY, { ...DAY, timeStyle: "short" }].map((each) => new Intl.DateTimeFormat(undefined, each));

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    const format = formats[Number(time.textContent.endsWith("UTC"))];
    time.textContent = format.format(new Date(time.dateTime));
  }
}

/** A link may lead to a comment in a folded thread. */
function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  for (let fold; (fold = target.closest("details:not([open])"));) fold.open = true;
  target.scrollIntoView();
}

/** Goes to the next or the previous row, comment or file, from the focus or else from what is in view. */
function move(step) {
  const stops = [...document.querySelectorAll(".stop")].filter(
    (stop) => stop.localName === "summary" || !stop.closest("details:not([open])"),
  );
  const at = stops.indexOf(document.activeElement.closest(".stop"));
  const next = at < 0 ? stops.find((stop) => stop.getBoundingClientRect().bottom > 0) : stops[at + step];
  if (!next) return;
  if (next.tabIndex < 0) next.tabIndex = -1;
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: next.localName === "a" ? "nearest" : "start" });
}

const KEYS = new Map([
  ["/", () => document.querySelector("input[type=search]").select()],
  ["j", () => move(1)],
  ["k", () => move(-1)],
]);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
});
addEventListener("hashchange", unfoldTarget);
showLocalTimes();
unfoldTarget();
