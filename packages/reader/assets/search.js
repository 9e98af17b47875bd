// Search in an exported site. Its data comes as scripts, since a page on file:// may fetch nothing else.
// The exporter puts what src/export/words.ts has before this text; search-index.ts there describes the data.
/* global document, location, window, fold, keysOf, KEYS_IN_FILE */

const PAGE_SIZE = 30;
const [results, summary, more] = ["results", "summary", "more"].map((id) => document.getElementById(id));
const loaded = new Map();

function load(project, name) {
  const src = `${project}/search/${name}.js`;
  const start = (resolve, reject) => {
    const onerror = () => reject(new Error(`${src} could not be loaded.`));
    document.head.append(Object.assign(document.createElement("script"), { src, onerror, resolve }));
  };
  if (!loaded.has(src)) loaded.set(src, new Promise(start));
  return loaded.get(src);
}
window.searchData = (data) => document.currentScript.resolve(data);

function wordsOf(text) {
  return fold(text).match(/[a-z\d\u0080-\uffff]+/g) ?? [];
}

/** Gives the qualifiers, such as label:bug, and the other terms, each as a run of words. */
function parse(query) {
  const parts = [...query.matchAll(/(?:(author|label|is|involves):)?(?:["“]([^"”]*)["”]?|(\S+))/gi)];
  const qualifiers = parts
    .filter(([, name]) => name)
    .map(([, name, quoted, plain]) => `${name}:${quoted ?? plain.replace(/^@/, "")}`.toLowerCase());
  const terms = parts.filter(([, name]) => !name).map(([text]) => wordsOf(text));
  return { qualifiers, terms: terms.filter((words) => words.length > 0) };
}

async function idsWith(project, key) {
  const entries = await load(project, `keys-${Math.floor(key / KEYS_IN_FILE)}`);
  return new Set(new Map(entries).get(key));
}

/** A term's last word may go on, if it is long enough for the index to know its beginning. */
function termsIn(text, terms) {
  const spaced = ` ${wordsOf(text).join(" ")} `;
  return terms.filter((words) => spaced.includes(` ${words.join(" ")}${words.at(-1).length < 4 ? " " : ""}`));
}

async function candidates(project, { qualifiers, terms }) {
  const keys = [...keysOf(terms.flat().join(" "))];
  const [items, ...sets] = await Promise.all([
    load(project, "items"),
    ...keys.map((key) => idsWith(project, key)),
  ]);
  return items
    .filter(
      (item) =>
        sets.every((ids) => ids.has(item.id)) && qualifiers.every((each) => item.qualifiers.includes(each)),
    )
    .map((item) => ({ ...item, project, inTitle: termsIn(item.title, terms).length }));
}

/** The text that holds the most terms. Undefined if the item has only the keys of a term, and not the term. */
async function bestPassage(item, terms) {
  const texts = (await load(item.project, item.texts))[item.id];
  const passages = texts.map(([anchor, text]) => ({ anchor, text, found: termsIn(text, terms) }));
  const found = new Set([...termsIn(item.title, terms), ...passages.flatMap((each) => each.found)]);
  if (found.size < terms.length) return undefined;
  return passages.reduce((best, each) => (each.found.length > best.found.length ? each : best));
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function snippet(text, terms) {
  const pieces = text.split(/([^\p{L}\p{N}\p{M}]+)/u);
  const words = terms.flat().map((word) => [word]);
  const isMatch = (piece) => termsIn(piece, words).length > 0;
  const from = Math.max(0, pieces.findIndex(isMatch) - 16);
  const shown = pieces.slice(from, from + 64).map((piece) => piece.slice(0, 200));
  const marked = shown.map((piece) => (isMatch(piece) ? element("mark", {}, piece) : piece));
  return [from > 0 ? "…" : "", ...marked, from + 64 < pieces.length ? "…" : ""];
}

function row(item, { anchor, text }, terms) {
  const href = `${item.path}${anchor && `#${anchor}`}`;
  const parts = [
    element("a", { className: "title stop", href }, item.title),
    element("p", { className: "meta" }, item.byline),
    element("p", { className: "snippet" }, ...snippet(text, terms)),
  ];
  const state = element("span", { className: `pill state ${item.tone}` }, item.state);
  return element("li", {}, state, element("div", {}, ...parts));
}

async function showMore(waiting, terms) {
  more.hidden = true;
  const goal = results.children.length + PAGE_SIZE;
  while (waiting.length > 0 && results.children.length < goal) {
    const items = waiting.splice(0, goal - results.children.length);
    const passages = await Promise.all(items.map((item) => bestPassage(item, terms)));
    results.append(...items.flatMap((item, at) => (passages[at] ? row(item, passages[at], terms) : [])));
  }
  more.hidden = waiting.length === 0;
  const count = results.children.length;
  const total = `${more.hidden ? "" : "The first "}${count} result${count === 1 ? "" : "s"}`;
  summary.textContent = count > 0 ? total : "Nothing matches. Try fewer or shorter words.";
}

function fail(error) {
  summary.textContent = `The search failed. ${error.message} This copy of the site may be incomplete.`;
}

async function search(text) {
  document.querySelector("input[type=search]").value = text;
  const query = parse(text);
  if (query.qualifiers.length + query.terms.length === 0) return;
  summary.textContent = "Searching…";
  const projects = results.dataset.projects.split(" ");
  const waiting = (await Promise.all(projects.map((project) => candidates(project, query)))).flat();
  waiting.sort((a, b) => b.inTitle - a.inTitle || b.created.localeCompare(a.created));
  more.onclick = () => showMore(waiting, query.terms).catch(fail);
  await showMore(waiting, query.terms);
}

search(new URLSearchParams(location.search).get("q") ?? "").catch(fail);
