import { loginKey } from "../source/mirror.js";

// Not in an e-mail address or a longer word. A team is "@organisation/team".
const MENTION = /(?<![\w@])@([a-z\d_][\w.-]{0,254}(?:\/[\w.-]{1,255})*)/gi;
const CODE_OR_ADDRESS = /``[^`]+``|`[^`]+`|https?:\/\/[!-~]+/g;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;

function withoutHidden(text: string): string {
  const [first = "", ...rest] = text.split("<!--");
  return [
    first,
    ...rest.map((part) => (part.includes("-->") ? part.slice(part.indexOf("-->") + 3) : part)),
  ].join(" ");
}

/** The lines that are their author's own prose: no code, and nothing quoted from others. */
function* prose(text: string): Generator<string> {
  let fence: string | undefined;
  for (const line of withoutHidden(text).split("\n")) {
    const mark = FENCE.exec(line)?.[1];
    if (fence !== undefined) fence = mark?.startsWith(fence) ? undefined : fence;
    else if (mark !== undefined) fence = mark;
    else if (!/^\s*>/.test(line)) yield line.replace(CODE_OR_ADDRESS, " ");
  }
}

/** The logins and teams that a text calls on, in lower case. */
export function mentionsIn(text: string): string[] {
  if (!text.includes("@")) return [];
  return [...prose(text)].flatMap((line) =>
    Array.from(line.matchAll(MENTION), ([mention]) => loginKey(mention.replace(/(?<![.-])[.-]+$/, ""))),
  );
}
