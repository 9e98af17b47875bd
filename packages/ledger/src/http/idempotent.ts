import { RequestCoordinator, type AnyLedger } from "../coordinator.js";
import { checkDuration, checkType, refuseUnknownOptions, type ResolveContext } from "../options.js";
import type { Settlement } from "../record.js";
import type { Awaitable } from "../request-store.js";
import { hashBody, readBody } from "./body.js";
import { parseKey, requestId } from "./key.js";
import { problem, problemFor } from "./problems.js";
import { replayOf, storedResponse, type StoredResponse } from "./response.js";

/** `Rest` is whatever a framework passes after the request. The handler, `scope` and `note` all get it. */
export interface IdempotentOptions<Rest extends unknown[] = []> {
  coordinator: RequestCoordinator<AnyLedger>;
  /** Names the authenticated caller. A key counts only within its scope, so nobody gets another's answer. */
  scope: (request: Request, ...rest: Rest) => Awaitable<string>;
  /** False lets a request without a key through, unrecorded. Default: true. */
  required?: boolean | undefined;
  /** True makes a duplicate wait for the first answer, where it would get 409. Default: false. */
  wait?: boolean | undefined;
  /** How long the handler may take before the request is UNKNOWN. Default: no limit. */
  timeoutMs?: number | undefined;
  /** A longer body gets 413. Default: 1 MiB. */
  maxBodyBytes?: number | undefined;
  /** For whoever must settle the request if it becomes UNKNOWN. Default: its method and path. */
  note?: ((request: Request, ...rest: Rest) => unknown) | undefined;
  /** Asks the other side about a request that is UNKNOWN. Return undefined to leave it so. */
  resolve?:
    | ((request: Request, context: ResolveContext) => Awaitable<Response | { notExecuted: true } | undefined>)
    | undefined;
  /** Told of the error behind each 500 and 503, of which the client learns nothing. */
  onError?: ((error: unknown, request: Request) => void) | undefined;
}

const OPTIONS = [
  "coordinator",
  "scope",
  "required",
  "wait",
  "timeoutMs",
  "maxBodyBytes",
  "note",
  "resolve",
  "onError",
];
const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];

const ids = new WeakMap<Request, string>();

/** The ledger's id of the request that a wrapped handler got, to pass on as the other side's key. */
export function idOf(request: Request): string | undefined {
  return ids.get(request);
}

/** Calls `handler` at most once for each caller's Idempotency-Key, and gives repeats the same response. */
export function idempotent<Rest extends unknown[] = []>(
  handler: (request: Request, ...rest: Rest) => Awaitable<Response>,
  options: IdempotentOptions<Rest>,
): (request: Request, ...rest: Rest) => Promise<Response> {
  checkOptions(handler, options);
  const { scope, required = true, maxBodyBytes = 1 << 20, note = methodAndPath } = options;
  return async (request, ...rest) => {
    const header = request.headers.get("idempotency-key");
    if (SAFE_METHODS.includes(request.method) || (header === null && !required))
      return handler(request, ...rest);
    if (header === null) return problem("ERR_KEY_MISSING");
    const key = parseKey(header);
    if (key === undefined) return problem("ERR_KEY_INVALID");
    if (request.bodyUsed) throw new TypeError("The request's body was read before `idempotent` got it.");
    const body = await readBody(request, maxBodyBytes);
    if (!body) return problem("ERR_BODY_TOO_LARGE");

    // A copy does not abort when the client hangs up, since that client is the one who will ask again.
    const { url, method, headers } = request;
    const copy = (signal?: AbortSignal): Request =>
      new Request(url, { method, headers, body: body.length > 0 ? body : null, signal });
    const id = requestId(await scope(copy(), ...rest), key);
    const { pathname, search } = new URL(url);
    const payload = [method, pathname + search, hashBody(body, headers.get("content-type"))];
    const exchange = { id, payload, note: await note(copy(), ...rest), copy };
    return answer(exchange, (own) => handler(own, ...rest), options);
  };
}

interface Exchange {
  id: string;
  payload: unknown;
  note: unknown;
  copy: (signal?: AbortSignal) => Request;
}

async function answer(
  { id, payload, note, copy }: Exchange,
  handler: (request: Request) => Awaitable<Response>,
  { coordinator, timeoutMs, wait = false, resolve, onError }: Omit<IdempotentOptions, "scope" | "note">,
): Promise<Response> {
  /** The handler's response as it made it. The first caller gets it even if it cannot be stored. */
  let original: Response | undefined;
  let isReplay = false as boolean;

  async function execute(_: unknown, { signal }: ResolveContext): Promise<StoredResponse> {
    const request = copy(signal);
    ids.set(request, id);
    const response = await handler(request);
    try {
      const clone = response.clone();
      original = response;
      return await storedResponse(clone);
    } catch (cause) {
      // The handler has had its effect, so a response that cannot be kept is no failure.
      const error = new Error(`Its response could not be stored: ${String(cause)}`, { cause });
      throw Object.assign(error, { outcomeUnknown: true });
    }
  }

  async function ask(_: unknown, context: ResolveContext): Promise<Settlement | undefined> {
    const found = await resolve?.(copy(context.signal), context);
    return found && "status" in found ? { result: await storedResponse(found) } : found;
  }

  try {
    const options = { timeoutMs, wait, note, resolve: resolve && ask, onReplay: () => (isReplay = true) };
    const result = await coordinator.run(id, payload, execute, options);
    return original && !isReplay ? original : replayOf(result);
  } catch (error) {
    const response = problemFor(error);
    if (response.status >= 500) onError?.(error, copy());
    if (isReplay) response.headers.set("idempotent-replayed", "true");
    return original && !isReplay ? original : response;
  }
}

function methodAndPath({ method, url }: Request): string {
  return `${method} ${new URL(url).pathname}`.slice(0, 500);
}

function checkOptions<Rest extends unknown[]>(handler: unknown, options: IdempotentOptions<Rest>): void {
  if (typeof handler !== "function") throw new TypeError("handler must be a function.");
  refuseUnknownOptions(options, OPTIONS);
  if (!(options.coordinator instanceof RequestCoordinator))
    throw new TypeError("coordinator must be a RequestCoordinator.");
  if (typeof options.scope !== "function") {
    throw new TypeError(
      "scope must be a function that names the caller, so that nobody gets another's answer.",
    );
  }
  for (const name of ["required", "wait"] as const) checkType(name, options[name], "boolean");
  for (const name of ["note", "resolve", "onError"] as const) checkType(name, options[name], "function");
  for (const name of ["timeoutMs", "maxBodyBytes"] as const) checkDuration(name, options[name]);
}
