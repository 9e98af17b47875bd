// Reads whether an answer asks for a rest, and for how long.
import { retryAfterMs } from "./headers.js";
import { quotasOf } from "./quota.js";
import type { RawResponse } from "./transport.js";

const SECONDARY_LIMIT = /secondary rate limit|abuse detection/i;

/** Whether the server asks for a rest, rather than refusing access. */
export function isThrottled({ status, headers, body }: RawResponse): boolean {
  if (status !== 403) return status === 429;
  return (
    headers["retry-after"] !== undefined ||
    quotasOf(headers, 0).some(({ remaining }) => remaining === 0) ||
    /rate limit|abuse detection/i.test(body.toString("utf8", 0, 1000))
  );
}

/** Only the errors count, since the data holds people's texts, which may well speak of rate limits. */
function namesSecondaryLimit({ body }: RawResponse): boolean {
  const text = body.toString();
  if (!SECONDARY_LIMIT.test(text)) return false;
  try {
    const { errors, message } = JSON.parse(text) as Record<string, unknown>;
    return SECONDARY_LIMIT.test(JSON.stringify([errors, message]));
  } catch {
    return false;
  }
}

/** A GraphQL server can ask for a rest inside a 200. */
export function isQueryThrottled(answer: RawResponse): boolean {
  return (
    answer.status === 200 && (answer.headers["retry-after"] !== undefined || namesSecondaryLimit(answer))
  );
}

/**
 * Whether waiting for the reset of a spent quota is all that a throttled answer asks for. The limiter does that
 * by itself, and lets the requests for other resources go on. `now` is the server's time.
 */
export function isOnlySpent(answer: RawResponse, now: number): boolean {
  // Both headers are in whole seconds, and may have been rounded apart.
  const notBefore = now + (retryAfterMs(answer.headers, now) ?? 0) - 1000;
  const isSpent = quotasOf(answer.headers, now).some(
    ({ remaining, resetAt }) => remaining === 0 && resetAt >= Math.max(now, notBefore),
  );
  return isSpent && !namesSecondaryLimit(answer);
}
