import { ConfigError } from "./errors.js";

/** Where a value stands in the configuration file. */
export class Place {
  readonly #file: string;
  readonly #entry: string;
  readonly #keys: readonly string[];

  constructor(file: string, entry = "", keys: readonly string[] = []) {
    this.#file = file;
    this.#entry = entry;
    this.#keys = keys;
  }

  mirror(index: number): Place {
    return new Place(this.#file, `, mirror ${index + 1}`);
  }

  key(name: string): Place {
    return new Place(this.#file, this.#entry, [...this.#keys, name]);
  }

  mistake(problem: string, hint: string | undefined): ConfigError {
    const key = this.#keys.length > 0 ? `, key "${this.#keys.join(".")}"` : "";
    return new ConfigError("ERR_BAD_CONFIG", `${this.#file}${this.#entry}${key}: ${problem}`, { hint });
  }
}
