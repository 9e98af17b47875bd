import { LedgerStateError, quote } from "./errors.js";
import { toFailure } from "./failure.js";
import {
  checkFingerprint,
  checkId,
  failed,
  parseBody,
  recordBody,
  resultJson,
  succeeded,
  type Identity,
  type LedgerRecord,
  type RequestState,
  type Step,
} from "./record.js";

/** Where records are kept. `get` shows a record only once its `put` has succeeded. */
export interface Storage {
  get(id: string): LedgerRecord | undefined;
  put(body: string, id: string): Promise<void>;
  assertWritable(): void;
}

export type Settlement = { result: unknown } | { error: unknown };

/** The state machine, the same in memory and on disk. Changes of one id take turns. */
export class Requests {
  readonly #storage: Storage;
  readonly #now: () => number;
  readonly #writing = new Map<string, Promise<void>>();
  /** Spares reading a running request back in order to finish it. */
  readonly #running = new Map<string, Identity>();

  constructor(storage: Storage, now: () => number) {
    this.#storage = storage;
    this.#now = now;
  }

  get(id: string): LedgerRecord | undefined {
    checkId(id);
    return this.#storage.get(id);
  }

  /**
   * Records a new request, or takes an ACCEPTED one to RUNNING, and gives the body written.
   * A request that is that far already is left alone, and its record is given.
   */
  async begin(id: string, fingerprint: string, step: Step): Promise<string | LedgerRecord> {
    while (this.#writing.has(id)) await this.#writing.get(id);
    this.#storage.assertWritable();
    const record = this.get(id);
    if (record) checkFingerprint(record, id, fingerprint);
    if (record && (record.state !== "ACCEPTED" || step.state === "ACCEPTED")) return record;
    const now = this.#now();
    return await this.#write(record ?? { id, fingerprint, createdAt: now }, step, now);
  }

  /** Moves a request on from the state `from`, and gives the body written. */
  async advance(id: string, from: RequestState, step: Step): Promise<string> {
    while (this.#writing.has(id)) await this.#writing.get(id);
    this.#storage.assertWritable();
    const identity = (from === "RUNNING" ? this.#running.get(id) : undefined) ?? this.#expect(id, from, step);
    return await this.#write(identity, step, this.#now());
  }

  async reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    const { result, error } = { ...settlement } as { result?: unknown; error?: unknown };
    if ((result === undefined) === (error === undefined)) {
      throw new TypeError("reconcile takes either { result } or { error }.");
    }
    const step = error === undefined ? succeeded(resultJson(result)) : failed(toFailure(error));
    return parseBody(await this.advance(id, "UNKNOWN", step));
  }

  #expect(id: string, state: RequestState, step: Step): LedgerRecord {
    const record = this.get(id);
    if (record?.state === state) return record;
    const actual = record?.state ?? "not recorded";
    throw new LedgerStateError(
      `Request ${quote(id)} is ${actual}, but must be ${state} for this change to ${step.state}.`,
    );
  }

  async #write(identity: Identity, step: Step, now: number): Promise<string> {
    const { id } = identity;
    const body = recordBody(identity, step, now);
    const stored = this.#storage.put(body, id);
    this.#writing.set(id, stored);
    try {
      await stored;
    } finally {
      this.#writing.delete(id);
    }
    if (step.state === "RUNNING") this.#running.set(id, identity);
    else this.#running.delete(id);
    return body;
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
  };
}
