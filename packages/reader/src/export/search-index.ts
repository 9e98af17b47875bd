// The data that assets/search.js loads, a few files for each query, from a project's `search` directory:
//   items.js      one record for each item, with the qualifiers that it answers to
//   keys-N.js     for each key of a word, the ids of the items that have it
//   texts-N.js    for each of a few items, its texts with their anchors
// Words can share a key, so the browser checks each candidate against its texts.
// An item's id never changes, so that a new comment changes only a few of these files.
import { mentionsIn, type Conversation, type Step } from "@x/briefing";
import { readAsset } from "../assets.js";
import { dayOf, NOBODY, stateOf, titleOf } from "../pages/parts.js";
import { keyOf, type Project } from "../site.js";
import { fold, keysOf, KEY_COUNT, KEYS_IN_FILE } from "./words.js";

const ITEMS_IN_TEXT_FILE = 32;

function qualifiersOf(item: Conversation, comments: readonly Step[]): string[] {
  const { state, kind, draft, author, assignees, labels, review } = item;
  const people = new Set([...assignees, ...(review?.awaited ?? [])]);
  for (const each of [item, ...comments]) {
    if (each.author) people.add(each.author);
    for (const login of mentionsIn(each.body)) people.add(login);
  }
  const states = [
    state,
    state !== "open" && "closed",
    draft && "draft",
    kind,
    ...(review ? ["pr", "mr"] : []),
  ];
  const qualifiers = [
    `author:${author ?? NOBODY}`,
    ...labels.map((label) => `label:${label.replaceAll('"', "")}`),
    ...Array.from(people, (login) => `involves:${login}`),
    ...states.flatMap((word) => (word ? `is:${word}` : [])),
  ];
  return [...new Set(qualifiers.map((each) => each.toLowerCase()))];
}

/** One flag for each key, all of them clear between calls. A Set would take several times as long. */
const isSeen = new Uint8Array(KEY_COUNT);

function distinct(keys: Int32Array): Int32Array {
  let count = 0;
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] ?? 0;
    if (isSeen[key]) continue;
    isSeen[key] = 1;
    keys[count++] = key;
  }
  for (let at = 0; at < count; at++) isSeen[keys[at] ?? 0] = 0;
  return keys.slice(0, count);
}

function idsByKey(keysById: Map<number, Int32Array>): (number[] | undefined)[] {
  const lists = new Array<number[] | undefined>(KEY_COUNT);
  for (const [id, keys] of keysById) {
    for (let at = 0; at < keys.length; at++) (lists[keys[at] ?? 0] ??= []).push(id);
  }
  return lists;
}

export class SearchIndex {
  readonly #project: Project;
  readonly #items: object[] = [];
  readonly #keysById = new Map<number, Int32Array>();
  /** Each entry is JSON already, as bytes, which take half the memory of a string. */
  readonly #texts = new Map<string, Buffer[]>();

  constructor(project: Project) {
    this.#project = project;
  }

  /** `path` leads from the top of the site to the item's page. */
  add(item: Conversation, path: string): void {
    const { kind, number } = keyOf(this.#project, item);
    const { kinds } = this.#project.mirror.normaliser.layout;
    const id = number * kinds.length + kinds.indexOf(kind);
    const comments = item.conversation.filter(({ type }) => type === "comment" || type === "review");
    const passages = [
      ["", item.body],
      ...comments.filter(({ body }) => body).map((step) => [step.id ?? "", step.body]),
    ] as const;
    this.#keysById.set(
      id,
      distinct(keysOf([item.title, ...passages.map(([, body]) => body)].map(fold).join(" "))),
    );
    const texts = `texts-${Math.floor(number / ITEMS_IN_TEXT_FILE)}`;
    const entry = Buffer.from(`${id}:${JSON.stringify(passages)},`);
    this.#texts.set(texts, [...(this.#texts.get(texts) ?? []), entry]);
    const created = item.created_at ?? "";
    const byline = `${item.source}${item.reference} · opened ${created && dayOf(created)} by ${item.author ?? NOBODY}`;
    const qualifiers = qualifiersOf(item, comments);
    this.#items.push({
      id,
      path,
      texts,
      created,
      byline,
      qualifiers,
      title: titleOf(item),
      ...stateOf(item),
    });
  }

  /** Each file's name and content. */
  *files(): Generator<[string, Buffer]> {
    const bytesOf = (part: string | Buffer): Buffer => (typeof part === "string" ? Buffer.from(part) : part);
    const script = (name: string, ...parts: (string | Buffer)[]): [string, Buffer] => [
      `${name}.js`,
      Buffer.concat(["searchData(", ...parts, ");\n"].map(bytesOf)),
    ];
    yield script("items", JSON.stringify(this.#items));
    for (const [name, entries] of this.#texts) yield script(name, "{", ...entries, "}");
    const lists = idsByKey(this.#keysById);
    for (let from = 0; from < KEY_COUNT; from += KEYS_IN_FILE) {
      const entries = [];
      for (let key = from; key < from + KEYS_IN_FILE; key++) if (lists[key]) entries.push([key, lists[key]]);
      yield script(`keys-${from / KEYS_IN_FILE}`, JSON.stringify(entries));
    }
  }
}

export function searchScript(): string {
  const shared = Object.entries({ fold, keysOf, KEYS_IN_FILE }).map(
    ([name, value]) => `const ${name} = ${String(value)};\n`,
  );
  return shared.join("") + readAsset("search.js");
}
