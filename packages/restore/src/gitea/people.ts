import type { Person } from "@x/format";
import { loginOf } from "../remarks.js";

/** No account of any server has such an id, so no text can pass to one. */
const FIRST_ID = 2_000_000_000;

/** The importer shows an author's name, and tells reviewers apart by their ids. */
export class People {
  readonly #ids = new Map<string, number>();

  /** The two fields that name a person, which begin with `role`. */
  as(role: "poster" | "reviewer" | "publisher", person: Person | null): Record<string, string | number> {
    const login = loginOf(person);
    const id = this.#ids.get(login) ?? FIRST_ID + this.#ids.size;
    this.#ids.set(login, id);
    return { [`${role}_id`]: id, [`${role}_name`]: login };
  }
}
