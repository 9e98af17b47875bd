import { InProgressError, UnknownOutcomeError } from "./errors.js";
import {
  ACCEPTED,
  checkId,
  forgottenBody,
  parseBody,
  RecordEncoder,
  RUNNING,
  type Identity,
  type LedgerRecord,
  type Transition,
} from "./record.js";
import { LastingAttempt, type Awaitable, type RequestStore, type Start } from "./request-store.js";
import { checkChange, checkForgettable, mayStart, type Change } from "./states.js";

/** Where one process keeps its records. `get` shows a record only once its `put` has succeeded. */
export interface Storage {
  get(id: string): LedgerRecord | undefined;
  put(body: string, id: string): Promise<void>;
  assertWritable(): void;
  /** Also throws while the storage is closing, when requests may end but not begin. */
  assertAccepting(): void;
}

/** A request that is being written, or is RUNNING and so need not be read back in order to finish it. */
class Active extends LastingAttempt {
  readonly id: string;
  readonly encoder: RecordEncoder;
  /** The latest record that was sent to the storage. */
  body = "";
  writing: Promise<unknown> | undefined;
  readonly #requests: Requests;

  constructor(requests: Requests, identity: Identity) {
    super();
    this.id = identity.id;
    this.encoder = new RecordEncoder(identity);
    this.#requests = requests;
  }

  end(transition: Transition): Promise<unknown> {
    return this.#requests.change("end", this.id, transition);
  }

  suspend(transition: Transition): Promise<unknown> {
    return this.end(transition);
  }

  async endLate(transition: Transition | undefined): Promise<void> {
    if (transition) await this.#requests.change("endLate", this.id, transition);
  }
}

/** The store of a single process, in memory or in a file. Changes to one id are made one at a time. */
export class Requests implements RequestStore {
  readonly #storage: Storage;
  readonly #now: () => number;
  readonly #active = new Map<string, Active>();

  constructor(storage: Storage, now: () => number) {
    this.#storage = storage;
    this.#now = now;
  }

  get(id: string): LedgerRecord | undefined {
    checkId(id);
    return this.#storage.get(id);
  }

  begin({ id, fingerprint, note }: Start): Awaitable<LastingAttempt | LedgerRecord> {
    return this.#begin(id, fingerprint, note, RUNNING);
  }

  async accept(id: string, fingerprint: string): Promise<LedgerRecord> {
    const begun = await this.#begin(id, fingerprint, undefined, ACCEPTED);
    return begun instanceof Active ? parseBody(begun.body) : begun;
  }

  /** No other process runs handlers here, so the request was started with `markRunning`, or its end was lost. */
  watch({ id }: Start): Promise<never> {
    const lost = "It was started, and its outcome could not be recorded.";
    return Promise.reject(this.#active.has(id) ? new InProgressError(id) : new UnknownOutcomeError(id, lost));
  }

  /** May throw at once. */
  change(change: Exclude<Change, "forget">, id: string, transition: Transition): Promise<Active> {
    const active = this.#active.get(id);
    if (active?.writing) return active.writing.then(() => this.change(change, id, transition));
    this.#storage.assertWritable();
    const now = this.#now();
    if (active && change === "end") return this.#write(active, active.encoder.body(transition, now), false);
    const record = this.get(id);
    checkChange(change, id, record, transition.state);
    const next = this.#activate(record);
    return this.#write(next, next.encoder.body(transition, now), transition === RUNNING);
  }

  async settle(id: string, transition: Transition): Promise<LedgerRecord> {
    return parseBody((await this.change("settle", id, transition)).body);
  }

  async forget(id: string): Promise<boolean> {
    const writing = this.#active.get(id)?.writing;
    if (writing) return writing.then(() => this.forget(id));
    this.#storage.assertWritable();
    const record = this.get(id);
    if (!record) return false;
    checkForgettable(record);
    const body = forgottenBody(id, this.#now());
    await this.#write(this.#activate(record), body, false);
    return true;
  }

  assertAccepting(): void {
    this.#storage.assertAccepting();
  }

  /** If the request has already reached the transition's state or a later one, this gives its record. */
  #begin(
    id: string,
    fingerprint: string,
    note: unknown,
    transition: Transition,
  ): Awaitable<Active | LedgerRecord> {
    const writing = this.#active.get(id)?.writing;
    if (writing) return writing.then(() => this.#begin(id, fingerprint, note, transition));
    const record = this.get(id);
    if (record && (!mayStart(record, fingerprint) || transition === ACCEPTED)) return record;
    this.#storage.assertAccepting();
    const now = this.#now();
    const active = this.#activate({ id, fingerprint, createdAt: record?.createdAt ?? now, note });
    return this.#write(active, active.encoder.body(transition, now), transition === RUNNING);
  }

  #activate(identity: Identity): Active {
    const active = new Active(this, identity);
    this.#active.set(identity.id, active);
    return active;
  }

  #write(active: Active, body: string, isRunning: boolean): Promise<Active> {
    const written = this.#storage.put(body, active.id).then(
      () => {
        if (isRunning) active.writing = undefined;
        else this.#active.delete(active.id);
        return active;
      },
      (error: unknown) => {
        this.#active.delete(active.id);
        throw error;
      },
    );
    active.body = body;
    active.writing = written;
    return written;
  }
}
