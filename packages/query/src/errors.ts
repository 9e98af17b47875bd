/** A query or a filter makes no sense. */
export class QueryError extends Error {
  override readonly name = "QueryError";
  readonly code = "ERR_BAD_ARGUMENT";
  readonly hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}
