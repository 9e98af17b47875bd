import type { Entry } from "@x/format";
import { nameOf } from "../entries.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { mentionsInLine, sentencesOf, withoutCode } from "./prose.js";

/** The sentence that put an item into a briefing. */
export interface Quote extends Pick<Entry, "restricted" | "hidden"> {
  author: string;
  text: string;
  at: string | null;
  url: string | null;
  /** That of the comment or review. Null for a description or a commit. */
  id: string | null;
  /** Relative to the mirror. */
  file: string;
}

const CODE_OR_LINK = /`[^`]+`|\[([^[\]]+)\]\(https?:[^\s()]*\)/g;
const QUOTE_CHARS = 240;
const OPENING_CHARS = 4096;
/** A forge accepts longer texts only from programs, and their point is not at the end. */
const SEARCHED_CHARS = 65_536;
/** Bounds the work for each name in a sentence that mentions thousands. */
const SENTENCE_CHARS = 2000;

/** A sentence that is cut keeps the part that begins at `focus`. */
function shorten(text: string, focus: number): string {
  const start = focus > QUOTE_CHARS / 2 && text.length > QUOTE_CHARS ? focus - QUOTE_CHARS / 4 : 0;
  const rest = start > 0 ? `…${text.slice(start).replace(/^\S{0,20} |^\p{Cs}/u, "")}` : text;
  if (rest.length <= QUOTE_CHARS) return rest;
  return `${rest.slice(0, QUOTE_CHARS - 1).replace(/ \S{0,20}$|\p{Cs}$/u, "")}…`;
}

function isQuestion(sentence: string): boolean {
  return /[?？]$/.test(withoutCode(sentence));
}

/** A bare "Thanks!" or "cc @name" says nothing without its neighbour. */
function withContext(sentences: string[], at: number): string {
  const own = sentences[at] ?? "";
  const words = own.replace(/@[\w./-]+/g, "");
  if (/\w\W+\w|\P{ASCII}{4}/u.test(words)) return own;
  return sentences.slice(at + 1 < sentences.length ? at : Math.max(0, at - 1), at + 2).join(" ");
}

/** Makes the quotes of one item. Each text is split into sentences once, however many people it concerns. */
export class Quoter {
  readonly #item: MirroredItem;
  readonly #sentences = new Map<string, string[]>();
  readonly #mentions = new Map<string, Map<string, number>>();
  readonly #visible: ((text: string) => string) | undefined;

  constructor(item: MirroredItem, assistant?: Mirror["assistant"]) {
    this.#item = item;
    this.#visible = assistant?.visibleProse;
  }

  /** The first sentence of the description, or else the title. */
  opening(): Quote | undefined {
    const { body, title } = this.#item;
    return this.#quote(undefined, withContext(this.#split(body, OPENING_CHARS), 0) || title);
  }

  /** A comment's first question, or else its first sentence. Of a commit, the subject. */
  gist(entry: Entry): Quote | undefined {
    if (entry.type === "commit") return this.#quote(entry, entry.body.split("\n", 1)[0] ?? "");
    if (entry.type === "event") return undefined;
    const sentences = this.#split(entry.body);
    const question = sentences.findIndex(isQuestion);
    return this.#quote(entry, withContext(sentences, Math.max(0, question)));
  }

  /** The sentence that mentions a login, and a question that follows it. Without an entry, it is one of the description. */
  mention(entry: Entry | undefined, login: string): Quote | undefined {
    const { body } = entry ?? this.#item;
    const sentences = this.#split(body);
    const places =
      this.#mentions.get(body) ??
      new Map(sentences.flatMap((each, at) => mentionsInLine(each).map((to) => [to, at] as const)).reverse());
    this.#mentions.set(body, places);
    const at = places.get(login) ?? 0;
    const near = [at - 1, at, at + 1].map((each) => sentences[each]?.slice(0, SENTENCE_CHARS) ?? "");
    const [, own = "", next = ""] = near;
    const text =
      isQuestion(next) && !isQuestion(own)
        ? `${own} ${next}`
        : withContext(near.filter(Boolean), Math.min(at, 1));
    return this.#quote(entry, text, text.toLowerCase().indexOf(`@${login}`));
  }

  /** Words that the caller has picked from an entry. */
  exact(entry: Entry, text: string): Quote | undefined {
    return this.#quote(entry, this.#visible?.(text) ?? text);
  }

  #split(body: string, most = SEARCHED_CHARS): string[] {
    const [start, visible] = [body.slice(0, most), this.#visible];
    // What is hidden can only be told from the whole text.
    const sentences =
      this.#sentences.get(start) ?? sentencesOf(start, visible && (() => visible(body).slice(0, most)));
    this.#sentences.set(start, sentences);
    return sentences;
  }

  #quote(entry: Entry | undefined, text: string, focus = 0): Quote | undefined {
    const item = this.#item;
    if (text === "") return undefined;
    return {
      author: nameOf(entry && (entry.author ?? entry.type !== "commit") ? entry.author : item.author),
      text: shorten(text, focus).replace(CODE_OR_LINK, (code, label?: string) => label ?? code),
      at: entry ? entry.at : item.created_at,
      url: entry?.url ?? item.url,
      id: entry?.id ?? null,
      file: entry ? fileOf(item, entry.file) : item.file,
      ...(entry?.restricted && { restricted: true }),
      ...(entry?.hidden && { hidden: entry.hidden }),
    };
  }
}
