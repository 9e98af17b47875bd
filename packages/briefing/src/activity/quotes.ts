import type { Entry } from "@x/format";
import { nameOf } from "../entries.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import {
  commentGistOf,
  gistOf,
  isLeadIn,
  isOnlyThanks,
  isQuestion,
  isTerse,
  withShortHashes,
} from "./gist.js";
import { mentionsInLine, sentencesOf } from "./prose.js";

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

const CODE_OR_IMAGE = /`[^`]+`|\[?!\[[^[\]]*\]\([^\s()]*\)(?:\]\([^\s()]*\))? ?|<img\b[^<>]*> ?/g;
const CODE_OR_LINK = /`[^`]+`|\[([^[\]]+)\]\(https?:[^\s()]*\)/g;
const QUOTE_CHARS = 240;
const OPENING_CHARS = 4096;
/** A forge accepts longer texts only from programs, and their point is not at the end. */
const SEARCHED_CHARS = 65_536;
/** Bounds the work for each name in a sentence that mentions thousands. */
const SENTENCE_CHARS = 2000;

const CODE_OR_LONG_ADDRESS = /`[^`]+`|https?:\/\/([\w.-]+)\/[^\s<>]{40,}(?<![.,;:!?)])/g;

/** A link is quoted by its words or else its host, and an image not at all. */
function readable(text: string): string {
  const withoutImages = text.replace(CODE_OR_IMAGE, (found) => (found.startsWith("`") ? found : ""));
  const withoutLinks = withoutImages
    .replace(CODE_OR_LINK, (code, label?: string) => label ?? code)
    .replace(CODE_OR_LONG_ADDRESS, (code, host?: string) => (host ? `${host}/…` : code));
  return withShortHashes(withoutLinks).trim();
}

/** Makes a sentence fit for one line. If it is cut, it keeps the part that begins with `kept`. */
export function quotable(sentence: string, kept = ""): string {
  const text = readable(sentence.slice(0, 3 * SENTENCE_CHARS));
  const focus = text.toLowerCase().indexOf(kept);
  const start = focus > QUOTE_CHARS / 2 && text.length > QUOTE_CHARS ? focus - QUOTE_CHARS / 4 : 0;
  const rest = start > 0 ? `…${text.slice(start).replace(/^\S{0,20} |^\p{Cs}/u, "")}` : text;
  if (rest.length <= QUOTE_CHARS) return rest;
  return `${rest.slice(0, QUOTE_CHARS - 1).replace(/ \S{0,20}$|\p{Cs}$/u, "")}…`;
}

/** So many sentences on each side of a mention are searched for what it is about. */
const NEAR_SENTENCES = 4;

/** A mention that says little by itself comes with the words after it, or else with those before. */
function withContext(before: string[], own: string, after: string[]): string {
  const [next = ""] = after;
  if (isQuestion(next) && !isQuestion(own)) return `${own} ${next}`;
  if (!isTerse(own) && !isLeadIn(own) && !isOnlyThanks(own)) return own;
  const following = gistOf(after, true);
  return following ? `${own} ${following}` : `${gistOf(before, true)} ${own.replace(/[:：]$/, " …")}`;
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
    return this.#quote(undefined, gistOf(this.#split(body, OPENING_CHARS), false) || title);
  }

  /** A comment's first question, or else its first sentence. Of a commit, the subject. */
  gist(entry: Entry): Quote | undefined {
    if (entry.type === "commit") return this.#quote(entry, entry.body.split("\n", 1)[0] ?? "");
    if (entry.type === "event") return undefined;
    const textOf = (): string => (this.#visible?.(entry.body) ?? entry.body).slice(0, OPENING_CHARS);
    return this.#quote(entry, commentGistOf(this.#split(entry.body), textOf));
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
    const near = (from: number, to: number): string[] =>
      sentences.slice(Math.max(0, from), to).map((each) => each.slice(0, SENTENCE_CHARS));
    const [own = "", ...after] = near(at, at + 1 + NEAR_SENTENCES);
    return this.#quote(entry, withContext(near(at - NEAR_SENTENCES, at), own, after), `@${login}`);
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

  #quote(entry: Entry | undefined, words: string, kept = ""): Quote | undefined {
    const [item, text] = [this.#item, quotable(words, kept)];
    if (text === "") return undefined;
    return {
      author: nameOf(entry && (entry.author ?? entry.type !== "commit") ? entry.author : item.author),
      text,
      at: entry ? entry.at : item.created_at,
      url: entry?.url ?? item.url,
      id: entry?.id ?? null,
      file: entry ? fileOf(item, entry.file) : item.file,
      ...(entry?.restricted && { restricted: true }),
      ...(entry?.hidden && { hidden: entry.hidden }),
    };
  }
}
