// The links that choose between a review's whole diff and what changed since an earlier head.
import type { DiffChoices } from "@x/briefing";
import { line, markup, type Content } from "@x/briefing/html";
import { choiceLinks, notices, tabs, time, type Choice } from "./parts.js";

export const WHOLE_DIFF = "all";

/** `chosen` is "all", "mine" or a hash, and `url` is the address of the page. */
export function diffChoicesHtml(
  { heads, my_review, code_gap }: DiffChoices,
  chosen: string,
  url: string,
): Content {
  if (code_gap) return my_review === "behind" && notices([`It has changed since your review. ${code_gap}`]);
  if (heads.length === 0 && chosen === WHOLE_DIFF) return false;
  const choice = (since: string, text: Content): Choice => ({
    text,
    href: `${url}?since=${since}`,
    isCurrent: since === chosen,
  });
  const main = [
    choice(WHOLE_DIFF, "All changes"),
    ...(my_review ? [choice("mine", "Since your review")] : []),
  ];
  const pushes = heads.map(({ hash, at, ended }) =>
    choice(
      hash,
      markup`<code>${line(hash.slice(0, 7))}</code>${at && markup`, ${ended && "replaced by "}${time(at)}`}`,
    ),
  );
  const items = pushes.toReversed().map((each) => markup`<li>${choiceLinks([each])}</li>`);
  const isOpen = pushes.some(({ isCurrent }) => isCurrent);
  return markup`${tabs("Changes", main)}${items.length > 0 && markup`<details${isOpen && markup` open`}><summary>Since an earlier push</summary><ul class="file-list">${items}</ul></details>`}`;
}
