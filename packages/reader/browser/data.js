// Loads what a query needs of an exported project. src/export/search-index.ts describes the files.
// They come as scripts, since a page on file:// may fetch nothing else.
import { isOfProject, layoutOf, patternsOf, termOf, unknownMe, wordsIn } from "@x/query";
import { shardsOf } from "../src/export/shards.ts";
import { decodeSteps } from "../src/export/steps.ts";

const loaded = new Map();

function load(slug, name) {
  const src = `${slug}/search/${name}.js`;
  const start = (resolve, reject) => {
    const onerror = () => reject(new Error(`${src} could not be loaded.`));
    document.head.append(Object.assign(document.createElement("script"), { src, onerror, resolve }));
  };
  if (!loaded.has(src)) loaded.set(src, new Promise(start));
  return loaded.get(src);
}
window.searchData = (data) => document.currentScript.resolve(data);

/** `starts` has the first place of each item, by its id. */
function placesOf(pattern, entries, starts) {
  const places = [];
  for (const [, steps] of entries.filter(([word]) => pattern.accepts(word))) {
    let [id, place] = [0, 0];
    for (const step of decodeSteps(steps)) {
      if (step % 2 === 1) place = starts.get((id += (step - 1) / 2));
      else places.push((place += step / 2));
    }
  }
  return Array.from(Uint32Array.from(places).sort());
}

function referredBy(reference, { name, places, reviewSigil, items }) {
  if (!isOfProject(reference, name, places)) return [];
  const isOfKind = ({ isReview }) =>
    reference.isBare || reference.isReview === isReview || (isReview && reviewSigil === "#");
  return items.flatMap((item, position) =>
    item.number === reference.number && isOfKind(item) ? position : [],
  );
}

/** Gives the project as a corpus for this query, with a function that loads the row and the text of a match. */
export async function loadProject(slug, query) {
  const overview = await load(slug, "items");
  const { name, items, columns, shards, itemsInTextFile } = overview;
  const layout = layoutOf(items);
  const firstText = (position) => layout.itemEnds[position - 1] ?? 0;
  const starts = new Map(items.map(({ id }, position) => [id, layout.ends[firstText(position) - 1] ?? 0]));
  const entries = new Map();
  const loading = patternsOf(wordsIn(query.clauses).map(termOf)).map(async ({ key, start }) => {
    const files = shardsOf(start).filter((shard) => shards.includes(shard));
    entries.set(key, (await Promise.all(files.map((shard) => load(slug, `words-${shard}`)))).flat());
  });
  await Promise.all(loading);
  const referred = query.references.flatMap((reference) => referredBy(reference, overview));
  return {
    name,
    size: items.length,
    column: (field) => columns[field],
    texts: {
      ...layout,
      placesOf: (patterns) => patterns.map((each) => placesOf(each, entries.get(each.key) ?? [], starts)),
    },
    me: unknownMe,
    referred,
    async loadMatch({ position, text }) {
      const { id, number } = items[position];
      const { passages, ...row } = (await load(slug, `texts-${Math.floor(number / itemsInTextFile)}`))[id];
      const passage = referred.includes(position)
        ? passages.find(([anchor]) => query.references.some((each) => each.anchor === anchor))
        : passages[text - firstText(position)];
      return { row, passage: passage ?? passages[0] };
    },
  };
}
