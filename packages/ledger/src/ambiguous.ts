/** Tells from an error whether the work may have had its effect all the same. In doubt, it may. */
import { RequestFailedError } from "./failure.js";

const anyOf = (patterns: string[], flags = ""): RegExp => new RegExp(`^(?:${patterns.join("|")})$`, flags);

const CODE = anyOf([
  // The system, and the clients that borrow its codes
  "ECONNRESET|ECONNABORTED|ENETRESET|EPIPE|(?:E[A-Z]*)?TIMED?OUT",
  // Node's streams, HTTP and HTTP/2
  "ABORT_ERR|ERR_\\w*TIMEOUT|ERR_SOCKET_CLOSED|ERR_STREAM_(?:PREMATURE_CLOSE|DESTROYED)|HPE_\\w+",
  "ERR_HTTP2_(?:STREAM_ERROR|STREAM_CANCEL|SESSION_ERROR|GOAWAY_SESSION)",
  // undici, which is Node's fetch
  "UND_ERR_(?:\\w+_TIMEOUT|SOCKET|ABORT(?:ED)?|DESTROYED|INFO|HTTP_PARSER|RES_CONTENT_LENGTH_MISMATCH)",
  // axios and got
  "ERR_CANCELED|ERR_NETWORK|ERR_ABORTED|ERR_READING_RESPONSE_STREAM",
  // MySQL and PostgreSQL
  "PROTOCOL_(?:CONNECTION_LOST|SEQUENCE_TIMEOUT)|0800[0367]|40003|57P0[12]",
]);

const CLASS_NAME = /(?:Timeout|TimedOut|Abort|Cancell?ed|Network)(?:Error|Exception)$/;

/** For errors without a code. Whole messages are matched, so "timeout must be a number" is a plain failure. */
const MESSAGE = anyOf(
  [
    "(?:(?:the|request|response|operation|query|read|socket|connection|command|network) )*" +
      "(?:timed out|timeout|aborted)(?:[.!]|:? ?\\d.*|:? (?:after|of|at|exceeded|expired|due to)\\b.*)?",
    "(?:connection|socket) (?:is |was )?(?:terminated|closed|lost|reset)\\b.*",
    "terminated|stream has been aborted|premature close|other side closed",
    "Reached the max retries per request limit.*",
    // gRPC
    "(?:1 CANCELLED|4 DEADLINE_EXCEEDED|14 UNAVAILABLE|13 INTERNAL: Received RST_STREAM)\\b.*",
    // A wrapper that kept only the text of the error inside it
    ".*\\b(?:ECONNRESET|ETIMEDOUT|EPIPE|socket hang up|aborted due to timeout|(?:read|write) E\\w+UNREACH)\\b.*",
  ],
  "is",
);

/** With these, a proxy reports that its own connection broke or timed out. */
const GATEWAY_STATUSES: unknown[] = [502, 504];

/** Where libraries keep the error that they wrap. */
const INNER = ["cause", "errors", "error", "detail", "original", "originalError", "driverError"];

type Members = Record<string, unknown>;

export function isAmbiguous(error: unknown): boolean {
  // A set visits what is added during the loop, and each error only once, even in a cycle.
  const errors = new Set([error]);
  try {
    for (const each of errors) {
      if (typeof each === "string" && MESSAGE.test(each)) return true;
      if (typeof each !== "object" || each === null || each instanceof RequestFailedError) continue;
      const members = each as Members;
      if (members.outcomeUnknown === false) continue;
      if (members.outcomeUnknown || isInterruption(members)) return true;
      for (const inner of INNER.flatMap((key) => members[key])) errors.add(inner);
    }
    return false;
  } catch {
    // An error whose getters throw cannot show that nothing happened.
    return true;
  }
}

function isInterruption(error: Members): boolean {
  const matches = (pattern: RegExp, text: unknown): boolean => typeof text === "string" && pattern.test(text);
  const response = (error.response ?? error.$metadata ?? {}) as Members;
  const status =
    error.status ?? error.statusCode ?? response.status ?? response.statusCode ?? response.httpStatusCode;
  return (
    matches(CODE, error.code) ||
    matches(CLASS_NAME, error.name) ||
    matches(CLASS_NAME, (error.constructor as { name?: unknown } | undefined)?.name) ||
    matches(MESSAGE, error.message) ||
    GATEWAY_STATUSES.includes(status) ||
    // `child_process` sets this when its timeout ends the command.
    error.killed === true
  );
}

/** Only the thrown error itself counts, since an inner one knows nothing of the handler's other steps. */
export function isNotExecuted(error: unknown): boolean {
  const { notExecuted, outcomeUnknown } = Object(error) as Members;
  return notExecuted === true && !outcomeUnknown;
}
