// Every briefing reads the activity of every item, so these are not kept as JSON but as one run of numbers.
// That is quicker to read, and gives objects of one shape with shared strings, on which the rules run faster.
import type { Activity, Participant } from "../activity/activity.js";

export interface PackedActivities {
  /** A string is its position in `strings`, a list starts with its length, and NaN is a field that is absent. */
  numbers: Float64Array;
  strings: (string | null)[];
  /** Where each activity starts in `numbers`. */
  starts: Uint32Array;
}

type Value = string | number | true | null | undefined;

/** Every field, in the order in which `unpacker` reads them. A field that is missed here fails to compile. */
const FIELDS = Object.keys({
  ...{ kind: 0, number: 0, state: 0, author: 0, details: 0, createdMs: 0, updatedMs: 0, closedMs: 0 },
  ...{ role: 0, draft: 0, activeMs: 0, conversationUnknown: 0, maybeAnswered: 0, hasVotes: 0 },
  ...{ unreviewedMs: 0, participants: 0, involved: 0, maintainers: 0, asked: 0, unknown: 0, reopened: 0 },
  fingerprint: 0,
} satisfies Record<keyof Activity, 0>) as (keyof Activity)[];

export function packActivities(activities: readonly Activity[]): PackedActivities {
  const positions = new Map<string | null, number>();
  const numbers: number[] = [];
  function add(value: Value): void {
    if (typeof value !== "string" && value !== null) return void numbers.push(Number(value));
    let position = positions.get(value);
    if (position === undefined) positions.set(value, (position = positions.size));
    numbers.push(position);
  }
  function addField(value: Activity[keyof Activity]): void {
    if (Array.isArray(value)) {
      add(value.length);
      for (const each of value) {
        if (Array.isArray(each)) each.forEach(add);
        else add(each);
      }
    } else if (typeof value === "object" && value !== null)
      ([true, value.at, value.file] as const).forEach(add);
    else add(value);
  }
  const starts = Uint32Array.from(activities, (activity) => {
    const start = numbers.length;
    for (const field of FIELDS) addField(activity[field]);
    return start;
  });
  return { numbers: new Float64Array(numbers), strings: [...positions.keys()], starts };
}

export function unpacker({ numbers, strings, starts }: PackedActivities): (position: number) => Activity {
  let at = 0;
  const number = (): number => numbers[at++] as number;
  const text = (): never => strings[number() | 0] as never;
  /** Passes over the next value if it is absent. */
  const isPresent = (): boolean => !Number.isNaN(numbers[at]) || (at++, false);
  const flag = (): true | undefined => number() === 1 || undefined;
  const participant = (): Participant => [text(), text(), number(), number(), text()];
  function list<T>(read: (index: number) => T): T[] {
    // An array that grows reserves far more room than these short lists need.
    const values = new Array<T>(number() | 0);
    for (let index = 0; index < values.length; index++) values[index] = read(index);
    return values;
  }
  const loginOrNumber = (index: number): string | number => (index % 2 === 0 ? text() : number());
  return (position) => {
    at = starts[position] ?? 0;
    return {
      kind: text(),
      number: number(),
      state: text(),
      author: text(),
      details: text(),
      createdMs: number(),
      updatedMs: number(),
      closedMs: isPresent() ? number() : undefined,
      role: isPresent() ? text() : undefined,
      draft: flag(),
      activeMs: number(),
      conversationUnknown: flag(),
      maybeAnswered: flag(),
      hasVotes: flag(),
      unreviewedMs: isPresent() ? number() : undefined,
      participants: list(participant),
      involved: list(loginOrNumber),
      maintainers: isPresent() ? list(text) : undefined,
      asked: isPresent() ? list(loginOrNumber) : undefined,
      unknown: isPresent() ? list(text) : undefined,
      reopened: flag() && { at: number(), file: text() },
      fingerprint: number(),
    };
  };
}
