import { UnknownOutcomeError } from "./errors.js";
import { RequestFailedError, toFailure } from "./failure.js";
import type { Captured, Stored } from "./json.js";
import { requestsOf, type Ledger } from "./ledger.js";
import {
  capturePayload,
  captureResult,
  checkFingerprint,
  failed,
  RUNNING,
  succeeded,
  unknown,
  type LedgerRecord,
} from "./record.js";
import { memoryStorage, Requests, type Settlement } from "./requests.js";

export interface CoordinatorOptions {
  /** Without one, records live in memory and go with the coordinator. */
  ledger?: Ledger | undefined;
}

interface Flight {
  fingerprint: string;
  /** Those who joined. They get the result as JSON, so that each has a copy of its own. */
  joiners: { resolve(json: string): void; reject(error: unknown): void }[];
}

/** Coordinators that share a ledger join each other's requests. */
const sharedFlights = new WeakMap<Requests, Map<string, Flight>>();

/** Runs each request at most once, and gives every caller the same outcome. */
export class RequestCoordinator {
  readonly #requests: Requests;
  readonly #flights: Map<string, Flight>;

  constructor(options: CoordinatorOptions = {}) {
    const { ledger, ...others } = options;
    // A slip here would give a coordinator that works, and forgets everything at the next restart.
    if (options instanceof Promise || Object.keys(others).length > 0) {
      throw new TypeError("RequestCoordinator takes { ledger }, or nothing.");
    }
    this.#requests =
      ledger === undefined ? new Requests(memoryStorage(), () => Date.now()) : requestsOf(ledger);
    this.#flights = sharedFlights.get(this.#requests) ?? new Map<string, Flight>();
    sharedFlights.set(this.#requests, this.#flights);
  }

  /** Calls `execute`, with a copy of the payload, unless `id` has been run before. */
  async run<Result, Payload = unknown>(
    id: string,
    payload: Payload,
    execute: (payload: Stored<Payload>) => Result | PromiseLike<Result>,
  ): Promise<Stored<Result>> {
    if (typeof execute !== "function") throw new TypeError("execute must be a function.");
    const { value, fingerprint } = capturePayload(payload);
    const ahead = this.#flights.get(id);
    if (ahead) return (await join(ahead, id, fingerprint)) as Stored<Result>;
    const beginning = this.#requests.begin(id, fingerprint, RUNNING);
    if (!(beginning instanceof Promise)) return replay(beginning) as Stored<Result>;

    const flight: Flight = { fingerprint, joiners: [] };
    this.#flights.set(id, flight);
    try {
      const begun = await beginning;
      let result: Captured;
      if (typeof begun === "string") {
        let returned = false;
        try {
          const raw = await execute(value as Stored<Payload>);
          returned = true;
          result = captureResult(raw);
        } catch (cause) {
          throw await this.#recordError(id, cause, returned);
        }
        await this.#requests.advance(id, "RUNNING", succeeded(result));
      } else {
        result = captureResult(replay(begun));
      }
      for (const joiner of flight.joiners) joiner.resolve(result.json);
      return result.value as Stored<Result>;
    } catch (error) {
      for (const joiner of flight.joiners) joiner.reject(error);
      throw error;
    } finally {
      this.#flights.delete(id);
    }
  }

  get(id: string): LedgerRecord | undefined {
    return this.#requests.get(id);
  }

  /** Settles an UNKNOWN request, as a success or as a failure. */
  reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.#requests.reconcile(id, settlement);
  }

  /** A handler that returned has had its effect, so an unusable result is no failure. */
  async #recordError(id: string, cause: unknown, returned: boolean): Promise<Error> {
    const failure = toFailure(cause);
    if (returned || isMarkedUnknown(cause)) {
      await this.#requests.advance(id, "RUNNING", unknown(failure));
      return new UnknownOutcomeError(id, failure.message, { cause });
    }
    await this.#requests.advance(id, "RUNNING", failed(failure));
    return new RequestFailedError(failure, { cause });
  }
}

async function join(flight: Flight, id: string, fingerprint: string): Promise<unknown> {
  checkFingerprint(flight, id, fingerprint);
  return JSON.parse(await new Promise<string>((resolve, reject) => flight.joiners.push({ resolve, reject })));
}

function isMarkedUnknown(error: unknown): boolean {
  return Boolean((error as { outcomeUnknown?: unknown } | null | undefined)?.outcomeUnknown);
}

function replay(record: LedgerRecord): unknown {
  if (record.state === "SUCCEEDED") return record.result;
  if (record.state === "FAILED") throw new RequestFailedError(record.error);
  throw new UnknownOutcomeError(record.id, record.reason ?? "It was started, and has no outcome yet.");
}
