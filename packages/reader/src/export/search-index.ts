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
import { fold, forEachKey, KEY_COUNT, KEYS_IN_FILE } from "./words.js";

const ITEMS_IN_TEXT_FILE = 32;

function qualifiersOf(item: Conversation, comments: readonly Step[]): string[] {
  const { state, kind, draft, author, assignees, labels, review } = item;
  const people = [
    ...assignees,
    ...(review?.awaited ?? []),
    ...[item, ...comments].flatMap((each) => [each.author, ...mentionsIn(each.body)]),
  ];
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
    ...people.flatMap((login) => (login ? `involves:${login}` : [])),
    ...states.flatMap((word) => (word ? `is:${word}` : [])),
  ];
  return [...new Set(qualifiers.map((each) => each.toLowerCase()))];
}

export class SearchIndex {
  readonly #project: Project;
  readonly #items: object[] = [];
  readonly #idsByKey = new Array<number[] | undefined>(KEY_COUNT);
  /** The last id in each of those lists. It is asked for at every word, and this is the quicker way. */
  readonly #lastIds = new Float64Array(KEY_COUNT);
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
    const addKey = (key: number): void => {
      if (this.#lastIds[key] === id) return;
      this.#lastIds[key] = id;
      (this.#idsByKey[key] ??= []).push(id);
    };
    forEachKey([item.title, ...passages.map(([, body]) => body)].map(fold).join(" "), addKey);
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
    const script = (name: string, ...parts: (string | Buffer)[]): [string, Buffer] => [
      `${name}.js`,
      Buffer.concat(["searchData(", ...parts, ");\n"].map((part) => Buffer.from(part))),
    ];
    yield script("items", JSON.stringify(this.#items));
    for (const [name, entries] of this.#texts) yield script(name, "{", ...entries, "}");
    for (let from = 0; from < KEY_COUNT; from += KEYS_IN_FILE) {
      const entries = this.#idsByKey
        .slice(from, from + KEYS_IN_FILE)
        .flatMap((ids, at) => (ids ? [[from + at, ids]] : []));
      yield script(`keys-${from / KEYS_IN_FILE}`, JSON.stringify(entries));
    }
  }
}

export function searchScript(): string {
  const shared = Object.entries({ fold, forEachKey, KEYS_IN_FILE }).map(
    ([name, value]) => `const ${name} = ${String(value)};\n`,
  );
  return shared.join("") + readAsset("search.js");
}
