import { LedgerLimitError } from "../errors.js";
import { readBody } from "./body.js";

/** A response as a request's result. */
export interface StoredResponse {
  status: number;
  statusText: string;
  headers: [string, string][];
  base64: string;
}

/** In base64, this leaves room for the headers in a result of 1 MiB. */
const MAX_RESPONSE_BYTES = 700 << 10;

/** A cookie is a credential, and the others describe one delivery. */
const UNSTORED_HEADERS = [
  "set-cookie",
  "connection",
  "keep-alive",
  "transfer-encoding",
  "content-length",
  "date",
];

/** Reads a response into the `result` with which `reconcile` settles a request made over HTTP. */
export async function storedResponse(response: Response): Promise<StoredResponse> {
  const { status, statusText } = response;
  const headers = [...response.headers].filter(([name]) => !UNSTORED_HEADERS.includes(name));
  const body = await readBody(response, MAX_RESPONSE_BYTES);
  if (body) return { status, statusText, headers, base64: body.toString("base64") };
  // Nobody reads the rest. Cancelling a clone ends only when its twin does, so this is not awaited.
  response.body?.cancel().catch(() => undefined);
  throw new LedgerLimitError(`The response's body is over the limit of ${MAX_RESPONSE_BYTES} bytes.`, {
    hint: "Keep the data elsewhere, and answer with a link to it.",
  });
}

export function replayOf(result: unknown): Response {
  const { status, statusText, headers, base64 } = Object(result) as Partial<StoredResponse>;
  if (typeof base64 !== "string") {
    throw new TypeError("The request was settled with a result that `storedResponse` did not make.");
  }
  const body = base64 === "" ? null : Buffer.from(base64, "base64");
  const response = new Response(body, { status, statusText, headers });
  response.headers.set("idempotent-replayed", "true");
  return response;
}
