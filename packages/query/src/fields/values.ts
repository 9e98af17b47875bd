// The sorts of value that a field can take.
import { choose } from "../nearest.js";
import { endsWithName } from "../reference.js";
import { pathTest } from "./glob.js";
import { countTest, timeTest } from "./ranges.js";

interface Asking {
  /** The name of the field. */
  field: string;
  nowMs: number;
  /** The logins that "@me" stands for. It throws if they are not known. */
  me: () => readonly string[];
}

export interface ValueType {
  /** How help calls such a value. */
  name: string;
  choices?: readonly string[];
  /** Other words for some of the choices. */
  aliases?: Readonly<Record<string, string>>;
  /** Set where users make up the values, so that one which no item has is probably mistyped. */
  isOpenEnded?: true;
  /** Checks what was typed, and gives the test for one stored value. */
  test: (typed: string, asking: Asking) => (stored: string) => boolean;
}

function keyOf(name: string): string {
  return name.normalize().toLowerCase();
}

export function oneOf(choices: readonly string[], aliases?: Record<string, string>): ValueType {
  return {
    name: "value",
    choices,
    aliases,
    test(typed, { field }) {
      const chosen = choose(`value of "${field}:" called`, typed, choices, aliases);
      return (stored) => stored === chosen;
    },
  };
}

export const YES_OR_NO = oneOf(["yes", "no"], { true: "yes", false: "no", 1: "yes", 0: "no" });

export function named(name: string, fits = (stored: string, typed: string) => stored === typed): ValueType {
  return {
    name,
    isOpenEnded: true,
    test(typed) {
      const key = keyOf(typed);
      return (stored) => fits(keyOf(stored), key);
    },
  };
}

export const PROJECT = named("project", endsWithName);
export const OWNER = named("owner", (source, owner) => `/${source}`.includes(`/${owner}/`));

export const LOGIN: ValueType = {
  name: "login",
  isOpenEnded: true,
  test(typed, { me }) {
    // GitHub's search writes the account "dependabot[bot]" as "app/dependabot".
    const spellings = [typed.replace(/^@/, ""), typed.replace(/^app\/(.+)/i, "$1[bot]")];
    const wanted = (keyOf(typed) === "@me" ? me() : spellings).map(keyOf);
    return (stored) => wanted.includes(keyOf(stored));
  },
};

export const PATH: ValueType = {
  name: "path",
  isOpenEnded: true,
  test(typed) {
    const fits = pathTest(keyOf(typed));
    return (stored) => fits(keyOf(stored));
  },
};

export const DAY: ValueType = { name: "day", test: (typed, { nowMs }) => timeTest(typed, nowMs) };
export const COUNT: ValueType = { name: "number", test: countTest };
