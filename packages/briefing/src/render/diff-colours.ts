// A patch's lines in the terminal's colours.
import { numberedLines } from "@x/format";
import { changedWords } from "./diff-changed-words.js";
import { paintOfPatchLine, type Colors } from "./terminal.js";

/** Paints each line by its first character, and sets its changed words in reverse. */
export function paintedPatch(lines: readonly string[], colors: Colors): string[] {
  if (!colors.isColorSupported) return [...lines];
  const numbered = numberedLines(`${lines.join("\n")}\n`);
  const words = changedWords(numbered);
  return lines.map((line, at) => {
    const own = numbered[at];
    let [text, done] = ["", 0];
    // The spans count from after the line's "+" or "-".
    for (const [start, end] of (own && words.get(own)) ?? []) {
      text += line.slice(done, start + 1) + colors.inverse(line.slice(start + 1, end + 1));
      done = end + 1;
    }
    return paintOfPatchLine(line, colors)(text + line.slice(done));
  });
}
