import { LedgerStateError, quote } from "./errors.js";
import {
  checkFingerprint,
  checkId,
  parseBody,
  RecordEncoder,
  transitionFor,
  type Identity,
  type LedgerRecord,
  type RequestState,
  type Settlement,
  type Transition,
} from "./record.js";

/** Where records are kept. `get` shows a record only once its `put` has succeeded. */
export interface Storage {
  get(id: string): LedgerRecord | undefined;
  put(body: string, id: string): Promise<void>;
  assertWritable(): void;
  /** Also throws while the storage is closing, when requests may end but not begin. */
  assertAccepting(): void;
}

/** A request that is being written, or is RUNNING and so need not be read back in order to finish it. */
interface Active {
  encoder: RecordEncoder;
  writing: Promise<unknown> | undefined;
}

/** The state machine, the same in memory and on disk. Changes to one id are made one at a time. */
export class Requests {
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

  /**
   * Records a new request, or takes an ACCEPTED one to RUNNING, and promises the body written.
   * If the request has already reached that state or a later one, this gives its record instead.
   */
  begin(
    id: string,
    fingerprint: string,
    transition: Transition,
  ): LedgerRecord | Promise<string | LedgerRecord> {
    const writing = this.#active.get(id)?.writing;
    if (writing) return writing.then(() => this.begin(id, fingerprint, transition));
    const record = this.get(id);
    if (record) checkFingerprint(record, id, fingerprint);
    if (record && (record.state !== "ACCEPTED" || transition.state === "ACCEPTED")) return record;
    this.#storage.assertAccepting();
    const now = this.#now();
    const identity = { id, fingerprint, createdAt: record?.createdAt ?? now };
    return this.#write(id, this.#activate(identity), transition, now);
  }

  /** Moves a request on from the state `from`, and promises the body written. May throw at once. */
  advance(id: string, from: RequestState, transition: Transition): Promise<string> {
    const active = this.#active.get(id);
    if (active?.writing) return active.writing.then(() => this.advance(id, from, transition));
    this.#storage.assertWritable();
    const now = this.#now();
    if (active && from === "RUNNING") return this.#write(id, active, transition, now);
    return this.#write(id, this.#activate(this.#expect(id, from, transition)), transition, now);
  }

  async reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.settle(id, transitionFor(settlement, "reconcile"));
  }

  async settle(id: string, transition: Transition): Promise<LedgerRecord> {
    return parseBody(await this.advance(id, "UNKNOWN", transition));
  }

  assertAccepting(): void {
    this.#storage.assertAccepting();
  }

  #expect(id: string, state: RequestState, transition: Transition): LedgerRecord {
    const record = this.get(id);
    if (record?.state === state) return record;
    const actual = record?.state ?? "not recorded";
    throw new LedgerStateError(
      `Request ${quote(id)} is ${actual}, but must be ${state} for this change to ${transition.state}.`,
    );
  }

  #activate(identity: Identity): Active {
    const active = { encoder: new RecordEncoder(identity), writing: undefined };
    this.#active.set(identity.id, active);
    return active;
  }

  #write(id: string, active: Active, transition: Transition, now: number): Promise<string> {
    const body = active.encoder.body(transition, now);
    const written = this.#storage.put(body, id).then(
      () => {
        if (transition.state === "RUNNING") active.writing = undefined;
        else this.#active.delete(id);
        return body;
      },
      (error: unknown) => {
        this.#active.delete(id);
        throw error;
      },
    );
    active.writing = written;
    return written;
  }
}

export function memoryStorage(): Storage {
  const bodies = new Map<string, string>();
  return {
    get(id) {
      const body = bodies.get(id);
      return body === undefined ? undefined : parseBody(body);
    },
    put(body, id) {
      bodies.set(id, body);
      return Promise.resolve();
    },
    assertWritable: () => undefined,
    assertAccepting: () => undefined,
  };
}
