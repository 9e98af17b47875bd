import { checkToken } from "./options.js";

/** One answer of a token source. Requests that were refused with the same grant share one refresh. */
export interface Grant {
  token: string;
}

interface Asking {
  answer: Promise<Grant>;
  stop: AbortController;
  waiting: number;
}

/** A token that is asked for when it is first needed, and again once a server has refused it. */
export class TokenSource {
  readonly #ask: (signal: AbortSignal) => string | Promise<string>;
  readonly #everUsed = new Set<string>();
  #grant: Grant | undefined;
  #asking: Asking | undefined;

  constructor(ask: (signal: AbortSignal) => string | Promise<string>) {
    this.#ask = ask;
  }

  /** Gives a source as it is, and makes one of a fixed token. */
  static from(token: string | TokenSource): TokenSource {
    if (typeof token !== "string") return token;
    const source = new TokenSource(() => token);
    source.#accept(token);
    return source;
  }

  /** Undefined until the source has answered, and while it must be asked again. */
  get current(): string | undefined {
    return this.#grant?.token;
  }

  /** Callers at the same time share one question, which is called off only when all of them have aborted. */
  async get(signal?: AbortSignal): Promise<Grant> {
    signal?.throwIfAborted();
    if (this.#grant) return this.#grant;
    const asking = (this.#asking ??= this.#startAsking());
    asking.waiting++;
    return new Promise((resolve, reject) => {
      const onAbort = (): void => {
        reject(signal?.reason as Error);
        if (--asking.waiting > 0) return;
        this.#asking = undefined;
        asking.stop.abort(signal?.reason);
      };
      signal?.addEventListener("abort", onAbort);
      void asking.answer.finally(() => signal?.removeEventListener("abort", onAbort)).then(resolve, reject);
    });
  }

  /** Makes the next `get` ask again, unless that has happened since this grant was given. */
  expire(grant: Grant): void {
    if (this.#grant === grant) this.#grant = undefined;
  }

  /** Hides every token that this source has ever given. */
  redact(text: string): string {
    const longestFirst = [...this.#everUsed].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, token) => rest.replaceAll(token, "[token]"), text);
  }

  #startAsking(): Asking {
    const stop = new AbortController();
    const answer = (async () => this.#accept(await this.#ask(stop.signal)))().finally(() => {
      if (this.#asking?.stop === stop) this.#asking = undefined;
    });
    return { answer, stop, waiting: 0 };
  }

  #accept(text: string): Grant {
    const token = checkToken(text, "The token");
    this.#everUsed.add(token);
    return (this.#grant = { token });
  }
}
