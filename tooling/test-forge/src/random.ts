/** Gives numbers from 0 up to 1, as `Math.random` does. */
export type Rng = () => number;

/** A Weyl sequence through an integer mixer: neighbouring seeds give unrelated streams. */
export function seededRng(seed: number): Rng {
  let state = mix(seed);
  return () => mix((state = (state + 0x9e3779b9) | 0)) / 2 ** 32;
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Both ends are included. */
export function between(rng: Rng, low: number, high: number): number {
  return low + Math.floor(rng() * (high - low + 1));
}

/** Mostly near `low`, with a long tail up to `high`. */
export function skewed(rng: Rng, low: number, high: number): number {
  return low + Math.floor((high - low + 2) ** (rng() * rng())) - 1;
}

export function pick<T>(rng: Rng, choices: readonly T[]): T {
  const choice = choices[Math.floor(rng() * choices.length)];
  if (choice === undefined) throw new RangeError("There is nothing to pick from.");
  return choice;
}

export function hex(rng: Rng, length: number): string {
  let digits = "";
  while (digits.length < length) digits += between(rng, 0x1000000, 0x1ffffff).toString(16).slice(1);
  return digits.slice(0, length);
}
