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

/** The values of every field, in the order in which `unpacker` reads them. A field that is missed fails to compile. */
function valuesOf(activity: Activity): Record<keyof Activity, Value | Value[]> {
  const list = (values: readonly (Value | Value[])[] | undefined): Value[] => [
    values?.length,
    ...(values?.flat() ?? []),
  ];
  const { kind, number, state, author, details, createdMs, updatedMs, closedMs, role, draft, activeMs } =
    activity;
  const { conversationUnknown, maybeAnswered, hasVotes, unreviewedMs, reopened } = activity;
  return {
    ...{ kind, number, state, author, details, createdMs, updatedMs, closedMs, role, draft, activeMs },
    ...{ conversationUnknown, maybeAnswered, hasVotes, unreviewedMs },
    participants: list(activity.participants),
    involved: list(activity.involved),
    maintainers: list(activity.maintainers),
    asked: list(activity.asked),
    unknown: list(activity.unknown),
    reopened: reopened ? [true, reopened.at, reopened.file] : undefined,
  };
}

export function packActivities(activities: readonly Activity[]): PackedActivities {
  const positions = new Map<string | null, number>();
  const numbers: number[] = [];
  const starts = Uint32Array.from(activities, (activity) => {
    const start = numbers.length;
    for (const value of Object.values(valuesOf(activity)).flat()) {
      const isText = typeof value === "string" || value === null;
      if (isText && !positions.has(value)) positions.set(value, positions.size);
      numbers.push(Number(isText ? positions.get(value) : value));
    }
    return start;
  });
  return { numbers: Float64Array.from(numbers), strings: [...positions.keys()], starts };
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
    const values: T[] = [];
    for (let index = 0, length = number(); index < length; index++) values.push(read(index));
    return values;
  }
  const loginOrDay = (index: number): string | number => (index % 2 === 0 ? text() : number());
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
      involved: list(loginOrDay),
      maintainers: isPresent() ? list(text) : undefined,
      asked: isPresent() ? list(text) : undefined,
      unknown: isPresent() ? list(text) : undefined,
      reopened: flag() && { at: number(), file: text() },
    };
  };
}
