import type { Setting } from "@x/git";

export const LIST_CONFIG = ["config", "--list", "-z"];

/** Reads the output of `LIST_CONFIG`. Keys may repeat, and the last value wins. */
export function parseConfig(output: string): Setting[] {
  return output
    .split("\0")
    .slice(0, -1)
    .map((entry) => {
      const [key = "", ...lines] = entry.split("\n");
      return [key, lines.length > 0 ? lines.join("\n") : "true"];
    });
}
