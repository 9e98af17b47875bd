import { UnknownOutcomeError } from "./errors.js";
import { RequestFailedError, toFailure } from "./failure.js";
import type { Stored } from "./json.js";
import { requestsOf, type Ledger } from "./ledger.js";
import {
  checkFingerprint,
  failed,
  fingerprintOf,
  payloadJson,
  resultJson,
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
  /** As JSON, so that every caller gets a copy of its own. */
  result: Promise<string>;
}

/** Coordinators that share a ledger join each other's requests. */
const sharedFlights = new WeakMap<Requests, Map<string, Flight>>();

/** Runs each request at most once, and gives every caller the same outcome. */
export class RequestCoordinator {
  readonly #requests: Requests;
  readonly #flights: Map<string, Flight>;

  constructor({ ledger }: CoordinatorOptions = {}) {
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
    const json = payloadJson(payload);
    const fingerprint = fingerprintOf(json);
    let flight = this.#flights.get(id);
    if (flight) {
      checkFingerprint(flight, id, fingerprint);
    } else {
      const record = this.#requests.get(id);
      if (record) checkFingerprint(record, id, fingerprint);
      if (record && record.state !== "ACCEPTED") return replay(record) as Stored<Result>;
      const call = (): unknown => execute((json === "" ? undefined : JSON.parse(json)) as Stored<Payload>);
      flight = { fingerprint, result: this.#fly(id, fingerprint, call) };
      this.#flights.set(id, flight);
    }
    return JSON.parse(await flight.result) as Stored<Result>;
  }

  get(id: string): LedgerRecord | undefined {
    return this.#requests.get(id);
  }

  /** Settles an UNKNOWN request, as a success or as a failure. */
  reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.#requests.reconcile(id, settlement);
  }

  async #fly(id: string, fingerprint: string, call: () => unknown): Promise<string> {
    try {
      const begun = await this.#requests.begin(id, fingerprint, RUNNING);
      if (typeof begun !== "string") return JSON.stringify(replay(begun));
      let returned = false;
      let json: string;
      try {
        const result = await call();
        returned = true;
        json = resultJson(result);
      } catch (cause) {
        throw await this.#recordError(id, cause, returned);
      }
      await this.#requests.advance(id, "RUNNING", succeeded(json));
      return json;
    } finally {
      this.#flights.delete(id);
    }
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

function isMarkedUnknown(error: unknown): boolean {
  return Boolean((error as { outcomeUnknown?: unknown } | null | undefined)?.outcomeUnknown);
}

function replay(record: LedgerRecord): unknown {
  if (record.state === "SUCCEEDED") return record.result;
  if (record.state === "FAILED") throw new RequestFailedError(record.error);
  throw new UnknownOutcomeError(record.id, record.reason ?? "It was started, and has no outcome yet.");
}
