import type { Entry, Person } from "@x/format";

/** The name that both forges give to a deleted account. */
export function nameOf(person: Person | null): string {
  return person?.login ?? "ghost";
}

export function isByBot({ author }: { author: Entry["author"] }): boolean {
  return author?.role === "bot";
}

/** The first of these times that is known, or 0. */
export function msOf(...times: (string | null | undefined)[]): number {
  const time = times.find((each) => typeof each === "string");
  return time === undefined ? 0 : Date.parse(time);
}

/** Who made an entry or an item, in lower case. */
export function loginOf({ author }: { author: Entry["author"] }): string {
  return nameOf(author).toLowerCase();
}
