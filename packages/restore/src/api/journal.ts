// Makes each write once. The ledger records it before it is sent, and after a lost answer the target is asked.
//
//   not begun ──send──▶ in doubt ──answer, or found on the target──▶ done
//       ▲                  │
//       └──refused, or still not on the target after a wait──┘
import { join } from "node:path";
import { systemClock, type Clock } from "@x/backoff";
import { codeOf, messageOf, STATE_DIRECTORY, type Target, type WriteKind } from "@x/format";
import { Ledger, RequestCoordinator, type Settlement } from "@x/ledger";
import { RestoreError, statusOf } from "../errors.js";
import { describeDuration, type Reporting } from "../events.js";
import { shortHash } from "./markers.js";
import { Pacer } from "./pacing.js";

const [SECOND_MS, MINUTE_MS] = [1000, 60_000];
const MOST_ATTEMPTS = 6;
/** So many writes in a row that only ever get a 500 are the server's fault, and not their own. */
const MOST_BROKEN_WRITES = 5;
const MOST_PAUSES = 12;
const LONGEST_PAUSE_MS = 30 * MINUTE_MS;
/** A forge's lists may lag behind its writes, so only after this long does a missing thing count as deleted. */
const LIST_LAG_MS = MINUTE_MS;
/** After a kill, the next run waits half of this for the lock. */
const STALE_MS = 4 * SECOND_MS;
const GO_ON = "Nothing is lost. Run the same command again to go on.";

export interface Write<T> {
  kind: WriteKind;
  /** Unique among the writes of one restore. */
  id: string;
  /** `isRepeat` says that an earlier attempt was begun. */
  send(isRepeat: boolean): Promise<T>;
  /** Seeks the result on the target. A write that may safely be made twice has none. */
  look?(): Promise<T | undefined>;
  /** The target has been read, and lacks it. If the ledger has it all the same, somebody deleted it. */
  isMissing?: boolean | undefined;
  /** A 403 or a 404 stops the restore, since going on without this would spoil what follows. */
  needsAccess?: boolean;
}

/** The forge will not take this one write. Others may well succeed. */
export class Refusal extends Error {}

function mayHaveLanded(error: unknown): boolean {
  const status = statusOf(error) ?? 500;
  return codeOf(error) !== "ERR_RATE_LIMITED" && (status >= 500 || status === 408);
}

/** How long after its failure a write could still land. `reason` is the ledger's, and after a kill names no failure. */
function patienceAfter(reason = ""): number {
  if (/\b(ERR_TIMEOUT|HTTP 504)\b/.test(reason)) return MINUTE_MS;
  return (reason.includes("HTTP 500") ? 2 : 10) * SECOND_MS;
}

/** A project that is deleted and made again under its name starts afresh. */
function ledgerPath(mirrorDir: string, { project }: Target): string {
  const name = shortHash(JSON.stringify([URL.parse(project.webUrl)?.host, project.id, project.createdAt]));
  return join(mirrorDir, STATE_DIRECTORY, "restores", name);
}

function ledgerId(kind: WriteKind, id: string): string {
  return `${kind} ${id.length > 200 ? shortHash(id) : id}`;
}

export class Journal {
  /** How many writes were sent in this run. */
  sent = 0;
  readonly #ledger: Ledger;
  readonly #coordinator: RequestCoordinator;
  readonly #pacer: Pacer;
  readonly #clock: Clock;
  readonly #reporting: Reporting;
  readonly #readAt: number;
  #brokenWrites = 0;

  private constructor(ledger: Ledger, { rules }: Target, readAt: number, reporting: Reporting) {
    this.#ledger = ledger;
    this.#coordinator = new RequestCoordinator({ ledger });
    this.#pacer = new Pacer(rules.limits);
    this.#clock = reporting.clock ?? systemClock;
    this.#reporting = reporting;
    this.#readAt = readAt;
    // The forge still counts what an earlier run wrote.
    for (const { id, updatedAt } of ledger.list().toSorted((a, b) => a.updatedAt - b.updatedAt))
      this.#pacer.record(id.replace(/ .*/s, "") as WriteKind, updatedAt);
  }

  /** `readAt` is when the reading of the target began. */
  static async open(
    mirrorDir: string,
    target: Target,
    readAt: number,
    reporting: Reporting,
  ): Promise<Journal> {
    const { clock = systemClock, signal } = reporting;
    const path = ledgerPath(mirrorDir, target);
    const ledger = await Ledger.open(path, { now: () => clock.now(), staleMs: STALE_MS, signal }).catch(
      (error: unknown) => {
        throw ledgerError(error, path);
      },
    );
    return new Journal(ledger, target, readAt, reporting);
  }

  isDone(kind: WriteKind, id: string): boolean {
    return this.#ledger.get(ledgerId(kind, id))?.state === "SUCCEEDED";
  }

  close(): Promise<void> {
    return this.#ledger.close();
  }

  /** Throws a `Refusal` if the forge will not take the write. The next run then tries it again. */
  async once<T>(write: Write<T>): Promise<T> {
    const id = ledgerId(write.kind, write.id);
    const record = this.#ledger.get(id);
    if (record?.state === "SUCCEEDED") {
      if (!write.isMissing) return record.result as T;
      const listedBy = Math.min(record.updatedAt, this.#clock.now()) + LIST_LAG_MS;
      if (listedBy > this.#readAt && "result" in (await this.#settle(write, listedBy)))
        return record.result as T;
      await this.#ledger.forget(id);
    }
    const failures: unknown[] = [];
    for (let pauses = 0; ;) {
      await this.#wait(
        this.#pacer.waitMs(write.kind, this.#clock.now()),
        "to stay within the forge's limits",
      );
      const outcome = await this.#attempt(id, write);
      if ("result" in outcome) {
        this.#brokenWrites = 0;
        return outcome.result;
      }
      this.#reporting.signal?.throwIfAborted();
      const { error } = outcome;
      if (codeOf(error) === "ERR_RATE_LIMITED") {
        if (++pauses > MOST_PAUSES) throw error;
        const { retryInMs = Math.min(MINUTE_MS * 2 ** (pauses - 1), LONGEST_PAUSE_MS) } = error as {
          retryInMs?: number;
        };
        await this.#wait(retryInMs + SECOND_MS, "as the forge asks");
        continue;
      }
      failures.push(error);
      this.#giveUpIfDue(write, failures, outcome.wasSent);
      await this.#wait(
        failures.length > 1 ? SECOND_MS * 2 ** failures.length : 0,
        "for the forge to recover",
      );
    }
  }

  async #attempt<T>(
    id: string,
    write: Write<T>,
  ): Promise<{ result: T } | { error: unknown; wasSent: boolean }> {
    const before = this.#ledger.get(id);
    let failure: { error: unknown; wasSent: boolean } | undefined;
    const execute = async (): Promise<T> => {
      try {
        this.sent++;
        return await write.send(before !== undefined);
      } catch (error) {
        failure = { error, wasSent: true };
        const mark = mayHaveLanded(error) ? { outcomeUnknown: true } : { notExecuted: true };
        throw Object.assign(
          new Error(`${codeOf(error) ?? "Failed"}, HTTP ${statusOf(error) ?? "none"}`),
          mark,
        );
      } finally {
        this.#pacer.record(write.kind, this.#clock.now());
      }
    };
    const resolve = async (): Promise<Settlement | undefined> => {
      const lastChance =
        Math.min(before?.updatedAt ?? Infinity, this.#clock.now()) + patienceAfter(before?.reason);
      return this.#settle(write, lastChance).catch(
        (error: unknown) => void (failure = { error, wasSent: false }),
      );
    };
    try {
      // The payload is left out, since a text that has changed in the mirror is still the same write.
      return { result: (await this.#coordinator.run(id, null, execute, { resolve })) as T };
    } catch (error) {
      if (!failure) throw error;
      return failure;
    }
  }

  /** A server goes on with a request whose client is gone, so a write counts as lost only once `lastChance` has passed. */
  async #settle<T>(write: Write<T>, lastChance: number): Promise<Settlement> {
    let result = await write.look?.();
    if (result === undefined && write.look) {
      await this.#wait(lastChance - this.#clock.now(), "in case the last write still lands");
      result = await write.look();
    }
    return result === undefined ? { notExecuted: true } : { result };
  }

  #giveUpIfDue({ needsAccess }: Write<unknown>, failures: readonly unknown[], wasSent: boolean): void {
    const error = failures.at(-1);
    const [status = 0, message] = [statusOf(error), messageOf(error)];
    if (error instanceof RestoreError) throw error;
    const lacksAccess = status === 401 ? failures.length > 1 : needsAccess && [403, 404].includes(status);
    if (lacksAccess)
      throw new RestoreError(
        "ERR_NO_ACCESS",
        message,
        `Check that the token may write issues, pull requests and code there. ${GO_ON}`,
      );
    if (status >= 300 && status < 400)
      throw new RestoreError(
        "ERR_STOPPED",
        message,
        "The project seems to have moved. Run again with its new address.",
      );
    if (wasSent && status !== 401 && !mayHaveLanded(error)) throw new Refusal(message);
    if (failures.length < MOST_ATTEMPTS) return;
    const isBroken = failures.every((each) => statusOf(each) === 500);
    if (isBroken && wasSent && ++this.#brokenWrites < MOST_BROKEN_WRITES) throw new Refusal(message);
    throw new RestoreError("ERR_STOPPED", `The restore has stopped: ${message}`, GO_ON);
  }

  async #wait(ms: number, why: string): Promise<void> {
    const { onEvent, signal } = this.#reporting;
    signal?.throwIfAborted();
    if (ms >= 5 * SECOND_MS) onEvent?.({ type: "note", message: `Waiting ${describeDuration(ms)}, ${why}.` });
    if (ms > 0) await this.#clock.sleep(ms, signal);
  }
}

function ledgerError(error: unknown, path: string): unknown {
  if (codeOf(error) === "ERR_LEDGER_LOCKED")
    return new RestoreError(
      "ERR_RESTORE_LOCKED",
      "Another restore of this mirror into that project is running.",
      "Wait for it to end.",
    );
  if (codeOf(error) !== "ERR_LEDGER_CORRUPT") return error;
  const hint = `Remove ${path} and run again. The restore then finds its place by reading the target.`;
  return new RestoreError("ERR_STOPPED", `The record of this restore is damaged: ${messageOf(error)}`, hint);
}
