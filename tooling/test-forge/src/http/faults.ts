import type { ForgeRequest } from "./exchange.js";

/** A part of the URL, a pattern for it, or a test of the whole request. */
export type Matcher = string | RegExp | ((request: ForgeRequest) => boolean);

export interface Fault {
  /** Default: every request. */
  match?: Matcher;
  /** How many matching requests to let through first. Default: 0. */
  after?: number;
  /** How many to spoil. Default: 1. */
  times?: number;
  /** Answer with this status, without reaching the forge or its quota. */
  status?: number;
  /** Without `status`, these are laid over the forge's own answer. A null drops the header. */
  headers?: Record<string, string | null>;
  /** Text is sent as it is, anything else as JSON. Without `status`, it replaces the forge's own body. */
  body?: unknown;
  /** `reset` drops the connection, `cut` does so half-way through the body, `hang` never answers, `stall` stops half-way. */
  network?: "reset" | "cut" | "hang" | "stall";
  delayMs?: number;
}

export interface InjectedFault {
  readonly hits: number;
  remove(): void;
}

export function matches(matcher: Matcher, request: ForgeRequest): boolean {
  if (typeof matcher === "function") return matcher(request);
  return typeof matcher === "string" ? request.url.includes(matcher) : request.url.search(matcher) >= 0;
}

export class Faults {
  readonly #armed = new Set<{ fault: Fault; seen: number; hits: number }>();

  add(fault: Fault): InjectedFault {
    const state = { fault, seen: 0, hits: 0 };
    this.#armed.add(state);
    return {
      get hits() {
        return state.hits;
      },
      remove: () => void this.#armed.delete(state),
    };
  }

  clear(): void {
    this.#armed.clear();
  }

  /** The oldest fault that is due for this request. */
  take(request: ForgeRequest): Fault | undefined {
    for (const state of this.#armed) {
      const { match = "", after = 0, times = 1 } = state.fault;
      if (state.hits >= times || !matches(match, request) || state.seen++ < after) continue;
      state.hits++;
      return state.fault;
    }
    return undefined;
  }
}
