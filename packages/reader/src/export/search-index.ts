// The data that browser/search.js loads from a project's `search` directory, a few files for each query:
//   items.js      the fields of every item, and how many words each of its texts has
//   words-N.js    for each word, its places: an odd number steps on to an item's id, and an even one to a place in it
//   texts-N.js    for each of a few items, what its row shows, and its texts with their anchors and marks
// An item's id never changes, so that a new comment leaves most of these files as they are.
import {
  itemMarks,
  newestFirst,
  placesIn,
  renamedPlaces,
  reviewMarks,
  snippetMarks,
  type Conversation,
  type ItemForSearch,
  type ListItem,
} from "@x/briefing";
import { ColumnsBuilder, valuesOf, WordIndexBuilder, type ItemWords } from "@x/query";
import { dayOf, NOBODY, SENSE_TONES, stateOf, titleOf } from "../pages/parts.js";
import { keyOf, type Project } from "../site.js";
import { shardOf } from "./shards.js";
import { encodeSteps } from "./steps.js";

const ITEMS_IN_TEXT_FILE = 32;

interface Indexed extends ItemWords, Pick<ListItem, "created_at" | "number" | "url"> {
  id: number;
  isReview: boolean;
  row: number[];
}

function rowOf(item: Conversation, path: string): object {
  const opened = `opened ${item.created_at ? dayOf(item.created_at) : ""} by ${item.author ?? NOBODY}`;
  return {
    path,
    title: titleOf(item),
    byline: `${item.source}${item.reference} · ${opened}`,
    marks: itemMarks(item),
    standing: reviewMarks(item).map(({ text, sense }) => [text, SENSE_TONES[sense]]),
    ...stateOf(item),
  };
}

/** Sorts the places of all words by word. Those of word number N lie between `ends[N - 1]` and `ends[N]`. */
function placesByWord(
  items: readonly Indexed[],
  wordCount: number,
): { places: Uint32Array; ends: Uint32Array } {
  const [lastItems, lastPlaces] = [new Int32Array(wordCount + 1), new Int32Array(wordCount + 1)];
  const ends = new Uint32Array(wordCount + 1);
  for (const { id, words } of items) {
    for (const word of words) {
      ends[word] = (ends[word] ?? 0) + (lastItems[word] === id ? 1 : 2);
      lastItems[word] = id;
    }
  }
  let total = 0;
  const next = ends.map((count) => (total += count) - count);
  const places = new Uint32Array(total);
  lastItems.fill(0);
  for (const { id, words } of items) {
    for (let place = 0; place < words.length; place++) {
      const word = words[place] ?? 0;
      let at = next[word] ?? 0;
      const isFirst = lastItems[word] !== id;
      if (isFirst) places[at++] = (id - (lastItems[word] ?? 0)) * 2 + 1;
      places[at] = (place - (isFirst ? 0 : (lastPlaces[word] ?? 0))) * 2;
      next[word] = at + 1;
      lastItems[word] = id;
      lastPlaces[word] = place;
    }
  }
  return { places, ends: next };
}

function script(name: string, ...parts: (string | Buffer)[]): [string, Buffer] {
  const bytesOf = (part: string | Buffer): Buffer => (typeof part === "string" ? Buffer.from(part) : part);
  return [`${name}.js`, Buffer.concat(["searchData(", ...parts, ");\n"].map(bytesOf))];
}

export class SearchIndex {
  readonly #project: Project;
  readonly #builder = new WordIndexBuilder();
  readonly #columns = new ColumnsBuilder();
  readonly #items: Indexed[] = [];
  /** Each entry is JSON already, as bytes, which take half the memory of a string. */
  readonly #texts = new Map<number, Buffer[]>();

  constructor(project: Project) {
    this.#project = project;
  }

  /** `path` leads from the top of the site to the item's page. */
  add(item: Conversation, searchable: () => ItemForSearch, path: string): void {
    const { kind, number } = keyOf(this.#project, item);
    const { kinds } = this.#project.mirror.normaliser.layout;
    const id = number * kinds.length + kinds.indexOf(kind);
    const { fields, texts, passages } = searchable();
    const { created_at, url } = item;
    const words = this.#builder.fromTexts(texts);
    this.#items.push({
      ...words,
      id,
      number,
      created_at,
      url,
      isReview: kind.isReview,
      row: this.#columns.add(valuesOf(fields)),
    });
    const shown = passages.map((each) => [each.entry_id ?? "", each.text, ...snippetMarks(each)]);
    const file = Math.floor(number / ITEMS_IN_TEXT_FILE);
    const entry = Buffer.from(`${id}:${JSON.stringify({ ...rowOf(item, path), passages: shown })},`);
    this.#texts.set(file, [...(this.#texts.get(file) ?? []), entry]);
  }

  /** Each file's name and content. */
  *files(): Generator<[string, Buffer]> {
    const { numbers } = this.#builder;
    const { places, ends } = placesByWord(
      this.#items.toSorted((a, b) => a.id - b.id),
      numbers.size,
    );
    const shards = new Map<number, string[]>();
    for (const word of numbers.keys()) {
      const words = shards.get(shardOf(word)) ?? [];
      shards.set(shardOf(word), words);
      words.push(word);
    }
    for (const [shard, words] of shards) {
      const entries = words.sort().map((word) => {
        const number = numbers.get(word) ?? 0;
        return `[${JSON.stringify(word)},"${encodeSteps(places.subarray(ends[number - 1], ends[number]))}"]`;
      });
      yield script(`words-${shard}`, `[${entries.join()}]`);
    }
    for (const [file, entries] of this.#texts) yield script(`texts-${file}`, "{", ...entries, "}");
    yield script("items", JSON.stringify(this.#overview([...shards.keys()].sort((a, b) => a - b))));
  }

  #overview(shards: number[]): object {
    const { mirror, name } = this.#project;
    const items = this.#items.toSorted(newestFirst);
    const seen = placesIn(items.map(({ url }) => url));
    // The address of the API is left out, since it may be one that only the mirror's owner should know.
    const renamed = renamedPlaces(mirror).flatMap(({ project }) => (seen[0] ? { ...seen[0], project } : []));
    const places = [...seen, ...renamed].map(({ host, project }) => JSON.stringify({ host, project }));
    return {
      name,
      shards,
      places: [...new Set(places)].map((place): unknown => JSON.parse(place)),
      reviewSigil: mirror.normaliser.reviewSigil,
      itemsInTextFile: ITEMS_IN_TEXT_FILE,
      columns: this.#columns.finish(items.map(({ row }) => row)),
      items: items.map(({ id, number, isReview, lengths, parts }) => ({
        id,
        number,
        isReview,
        lengths,
        parts,
      })),
    };
  }
}
