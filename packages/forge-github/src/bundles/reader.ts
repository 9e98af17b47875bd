import {
  bundlePath,
  codeOf,
  collectPages,
  digest,
  expectObject,
  expectRows,
  field,
  inPagesThatFit,
  isRecord,
  type CollectionPage,
  type Listed,
  type Stored,
} from "@x/mirror";
import { pagesAfter } from "../pages.js";
import type { Repository } from "../repository.js";
import { dropCounters } from "../rows.js";

interface Answer extends Partial<Omit<CollectionPage, "rows">> {
  value: unknown;
  etag?: string;
}

/** An ETag, and which part of the stored file it stands for. */
interface Validator {
  etag: string;
  digest: string;
  rows?: [start: number, end: number];
  next?: string;
}

interface Saved {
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
  /** Whether it goes on from the answers of an earlier run. */
  readonly resumes: boolean;
  readonly repository: Repository;
  readonly stored: Stored;
  /** Only with a token is a 304 free. */
  readonly #conditional: boolean;
  /** Most closed items are fetched once and never again, so their ETags are kept only from the second time on. */
  readonly #keepsValidators: boolean;
  readonly #revision: string | undefined;
  readonly #saved: Saved;
  readonly #validators: NonNullable<Saved["validators"]>;
  readonly #answers: Record<string, Answer | undefined>;

  /** `item` is the row that a whole bundle is fetched for. */
  constructor(repository: Repository, stored: Stored, item?: Listed) {
    const revision = item && `${item.updatedAt} ${item.revision}`;
    this.repository = repository;
    this.stored = stored;
    this.#conditional = repository.authenticated;
    this.#keepsValidators = repository.authenticated && (item?.open !== false || stored.meta !== undefined);
    this.#revision = revision;
    const saved = repository.cache.get(bundlePath(stored));
    this.#saved = isRecord(saved) ? saved : {};
    this.#validators = { ...this.#saved.validators };
    const now = repository.client.now();
    const { unfinished } = this.#saved;
    const resumes =
      unfinished && unfinished.revision === revision && now - unfinished.since < UNFINISHED_LASTS_MS;
    this.resumes = resumes === true;
    this.since = resumes ? unfinished.since : now;
    this.#answers = resumes ? unfinished.answers : {};
  }

  /** Runs the fetch, and keeps what will make the next one cheaper. */
  async session<T>(fetch: () => Promise<T>): Promise<T> {
    try {
      const result = await fetch();
      const next = this.#keepsValidators ? { validators: this.#validators } : {};
      if (JSON.stringify(next) !== JSON.stringify(this.#saved))
        this.repository.cache.set(bundlePath(this.stored), next);
      return result;
    } catch (error) {
      const worthKeeping = codeOf(error) === "ERR_RATE_LIMITED" && Object.keys(this.#answers).length > 0;
      if (worthKeeping && this.#revision !== undefined) {
        const unfinished = { revision: this.#revision, since: this.since, answers: this.#answers };
        this.repository.cache.set(bundlePath(this.stored), { ...this.#saved, unfinished });
      }
      throw error;
    }
  }

  async object(file: string, path: string): Promise<unknown> {
    const { value, etag } = await this.#read(file, path);
    expectObject(value, path);
    this.#validators[file] =
      etag && this.#keepsValidators ? { [path]: { etag, digest: digest(value, dropCounters) } } : {};
    return value;
  }

  objectAgain(file: string, path: string): Promise<unknown> {
    Reflect.deleteProperty(this.#answers, path);
    return this.object(file, path);
  }

  /** `key` is the field that holds the rows, if a page is no bare array. */
  list(file: string, path: string, key?: string): Promise<unknown[]> {
    return inPagesThatFit((perPage) => this.#list(file, path, key, perPage));
  }

  async #list(file: string, path: string, key: string | undefined, perPage: number): Promise<unknown[]> {
    const first = `${path}?per_page=${perPage}`;
    const all = await collectPages(path, async (target = first) => {
      const { value, next, ahead, isGuess } = await this.#read(file, target, key);
      return { rows: expectRows(value, path), next, ahead, isGuess };
    });
    const validators: Record<string, Validator> = {};
    let start = 0;
    for (let target: string | undefined = first; target !== undefined && this.#keepsValidators;) {
      const answer: Answer | undefined = this.#answers[target];
      if (!answer) break;
      const { value, next, etag }: Answer = answer;
      const end: number = start + (value as unknown[]).length;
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
  #unchangedAnswer(file: string, target: string): Answer | undefined {
    const validator = this.#conditional ? this.#saved.validators?.[file]?.[target] : undefined;
    if (!validator) return undefined;
    const content = this.stored.read(file);
    const value = validator.rows && Array.isArray(content) ? content.slice(...validator.rows) : content;
    return digest(value, dropCounters) === validator.digest ? { ...validator, value } : undefined;
  }

  async #read(file: string, target: string, key?: string): Promise<Answer> {
    const earlier = this.#answers[target];
    if (earlier) return earlier;
    const kept = this.#unchangedAnswer(file, target);
    const response = await this.repository.getItem(target, kept?.etag);
    if (response.status === 304 && kept) return (this.#answers[target] = kept);
    const value = key === undefined ? response.data : field(response.data, key);
    const following = Array.isArray(value) && pagesAfter(response, value.length);
    return (this.#answers[target] = { value, ...following, etag: response.headers.etag });
  }
}
