import { nextLink } from "@x/forge-http";
import {
  bundlePath,
  codeOf,
  collectPages,
  digest,
  expectRows,
  isRecord,
  type Cache,
  type Stored,
} from "@x/mirror";
import { inPagesThatFit, linksAhead } from "./pages.js";
import type { Repository } from "./repository.js";
import { dropCounters } from "./rows.js";

interface Answer {
  value: unknown;
  next?: string;
  ahead?: string[];
  etag?: string;
}

/** An ETag, and which part of the stored file it stands for. */
interface Validator {
  etag: string;
  digest: string;
  rows?: [start: number, end: number];
  next?: string;
}

interface Memo {
  /** By file, then by URL. */
  validators?: Record<string, Record<string, Validator | undefined> | undefined>;
  /** The answers that a fetch had when the quota ran out. Without them, a huge item might never finish. */
  unfinished?: { revision: string; since: number; answers: Record<string, Answer | undefined> };
}

const UNFINISHED_LASTS_MS = 24 * 3_600_000;

/** Fetches the files of one bundle, asking again only for what the mirror may not have. */
export class BundleReader {
  /** The server's time before the first of the answers. */
  readonly since: number;
  readonly #repository: Repository;
  readonly #stored: Stored;
  readonly #cache: Cache;
  /** Only with a token is a 304 free. */
  readonly #conditional: boolean;
  readonly #revision: string | undefined;
  readonly #memo: Memo;
  readonly #validators: NonNullable<Memo["validators"]>;
  readonly #answers: Record<string, Answer | undefined>;

  /** `revision` is that of the row which the whole bundle is fetched for. */
  constructor(repository: Repository, cache: Cache, conditional: boolean, stored: Stored, revision?: string) {
    this.#repository = repository;
    this.#stored = stored;
    this.#cache = cache;
    this.#conditional = conditional;
    this.#revision = revision;
    const saved = cache.get(bundlePath(stored));
    this.#memo = isRecord(saved) ? saved : {};
    this.#validators = { ...this.#memo.validators };
    const now = repository.client.now();
    const { unfinished } = this.#memo;
    const resumes =
      unfinished && unfinished.revision === revision && now - unfinished.since < UNFINISHED_LASTS_MS;
    this.since = resumes ? unfinished.since : now;
    this.#answers = resumes ? unfinished.answers : {};
  }

  /** Runs the fetch, and keeps what will make the next one cheaper. */
  async session<T>(fetch: () => Promise<T>): Promise<T> {
    try {
      const result = await fetch();
      const memo = this.#conditional ? { validators: this.#validators } : {};
      if (JSON.stringify(memo) !== JSON.stringify(this.#memo))
        this.#cache.set(bundlePath(this.#stored), memo);
      return result;
    } catch (error) {
      const worthKeeping = codeOf(error) === "ERR_RATE_LIMITED" && Object.keys(this.#answers).length > 0;
      if (worthKeeping && this.#revision !== undefined) {
        const unfinished = { revision: this.#revision, since: this.since, answers: this.#answers };
        this.#cache.set(bundlePath(this.#stored), { ...this.#memo, unfinished });
      }
      throw error;
    }
  }

  async object(file: string, path: string): Promise<unknown> {
    const { value, etag } = await this.#read(file, path, (data) => data);
    this.#validators[file] = etag ? { [path]: { etag, digest: digest(value, dropCounters) } } : {};
    return value;
  }

  /** `unwrap` finds the rows in a page that is no bare array. */
  list(file: string, path: string, unwrap = (data: unknown): unknown => data): Promise<unknown[]> {
    return inPagesThatFit((perPage) => this.#list(file, path, unwrap, perPage));
  }

  async #list(
    file: string,
    path: string,
    unwrap: (data: unknown) => unknown,
    perPage: number,
  ): Promise<unknown[]> {
    const first = `${path}?per_page=${perPage}`;
    const all = await collectPages(path, async (target = first) => {
      const { value, next, ahead } = await this.#read(file, target, unwrap);
      return { rows: expectRows(value, path), next, ahead };
    });
    const validators: Record<string, Validator> = {};
    let start = 0;
    for (let target: string | undefined = first; target !== undefined && this.#conditional;) {
      const { value, next, etag } = this.#answers[target] as Answer;
      const end = start + (value as unknown[]).length;
      // A last page that is full can answer 304 although a further one exists by now.
      if (etag && (next !== undefined || end - start < perPage)) {
        validators[target] = { etag, digest: digest(value, dropCounters), rows: [start, end], next };
      }
      [start, target] = [end, next];
    }
    this.#validators[file] = validators;
    return all;
  }

  /** What the stored file holds of an earlier answer, if it still holds exactly that. */
  #vouched(file: string, target: string): Answer | undefined {
    const validator = this.#conditional ? this.#memo.validators?.[file]?.[target] : undefined;
    if (!validator) return undefined;
    const content = this.#stored.read(file);
    const value = validator.rows && Array.isArray(content) ? content.slice(...validator.rows) : content;
    return digest(value, dropCounters) === validator.digest ? { ...validator, value } : undefined;
  }

  async #read(file: string, target: string, unwrap: (data: unknown) => unknown): Promise<Answer> {
    const earlier = this.#answers[target];
    if (earlier) return earlier;
    const vouched = this.#vouched(file, target);
    const { data, headers, status } = await this.#repository.getItem(target, vouched?.etag);
    const fresh = {
      value: unwrap(data),
      next: nextLink(headers),
      ahead: linksAhead(headers),
      etag: headers.etag,
    };
    return (this.#answers[target] = status === 304 && vouched ? vouched : fresh);
  }
}
