/** What is kept of a thrown error: its name, its message and its own scalar properties, such as `code`. */
export interface Failure {
  name: string;
  message: string;
  [property: string]: string | number | boolean;
}

const MAX_TEXT = 4096;
const MAX_KEY = 64;
const MAX_PROPERTIES = 32;

/** Never throws. Nested objects are left out: an HTTP client's errors carry credentials in them. */
export function toFailure(error: unknown): Failure {
  const failure: Failure = { name: "Error", message: "" };
  try {
    if (typeof error !== "object" || error === null) return { ...failure, message: clip(String(error)) };
    const own = Object.keys(error).filter((key) => key.length <= MAX_KEY && key !== "stack");
    for (const key of ["name", "message", "code", ...own.slice(0, MAX_PROPERTIES)]) {
      const value = (error as Record<string, unknown>)[key];
      if (typeof value === "string") failure[key] = clip(value);
      else if (key === "name" || key === "message") continue;
      else if (typeof value === "boolean" || Number.isFinite(value)) failure[key] = value as number | boolean;
    }
  } catch {
    // A getter that throws costs the properties after it, not the record.
  }
  return failure;
}

function clip(text: string): string {
  return text.slice(0, MAX_TEXT);
}

/** A handler's failure, as its first caller and every repeat see it. Only the first has the `cause`. */
export class RequestFailedError extends Error {
  /** The failure's own code, if it had one. */
  readonly code: string | number = "ERR_REQUEST_FAILED";

  constructor(failure: Failure, options?: ErrorOptions) {
    super(failure.message, options);
    Object.assign(this, failure);
  }
}
