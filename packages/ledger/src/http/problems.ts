import { InProgressError, LedgerWriteError, RequestConflictError, UnknownOutcomeError } from "../errors.js";
import { isNotExecuted } from "../ambiguous.js";
import { MAX_KEY_LENGTH } from "./key.js";

const AGAIN = "Repeat the request later with the same Idempotency-Key.";

/** The texts are fixed, so that nothing of an error on the server reaches a client. */
const PROBLEMS = {
  ERR_KEY_MISSING: [
    400,
    "Idempotency-Key is missing",
    "Send a header of that name, with a value such as a UUID.",
  ],
  ERR_KEY_INVALID: [
    400,
    "Idempotency-Key is not valid",
    `Send one key of 1 to ${MAX_KEY_LENGTH} printable ASCII characters, in quotes if it has a comma.`,
  ],
  ERR_IN_PROGRESS: [409, "The request is still in progress", AGAIN],
  ERR_BODY_TOO_LARGE: [413, "The request's body is too large", "Nothing was done."],
  ERR_REQUEST_CONFLICT: [422, "Idempotency-Key belongs to another request", "Give each request its own key."],
  ERR_REQUEST_FAILED: [500, "The request failed", "A repeat with the same key gets this answer too."],
  ERR_NOT_EXECUTED: [503, "The request was not carried out", AGAIN],
  ERR_OUTCOME_UNKNOWN: [503, "The outcome of the request is not known yet", AGAIN],
} as const;

type ProblemCode = keyof typeof PROBLEMS;

/** Problem details, as RFC 9457 has them. */
export function problem(code: ProblemCode): Response {
  const [status, title, detail] = PROBLEMS[code];
  const headers = {
    "content-type": "application/problem+json",
    ...(detail === AGAIN && { "retry-after": "1" }),
  };
  return new Response(JSON.stringify({ title, status, detail, code }), { status, headers });
}

/** This goes by class, since a handler's own failure can carry any code. */
export function problemFor(error: unknown): Response {
  if (error instanceof InProgressError || error instanceof RequestConflictError) return problem(error.code);
  if (error instanceof UnknownOutcomeError || error instanceof LedgerWriteError)
    return problem("ERR_OUTCOME_UNKNOWN");
  return problem(isNotExecuted(error) ? "ERR_NOT_EXECUTED" : "ERR_REQUEST_FAILED");
}
