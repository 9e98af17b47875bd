import { markup, type Html } from "@x/briefing/html";
import { QUALIFIERS } from "@x/query";

export const QUERY_ADVICE =
  'Give words, "a phrase", a prefix*, -word, OR and qualifiers such as is:open, or type #12 to go to an item.';

export function queryHelp(): Html {
  const rows = QUALIFIERS.map(
    ({ name, takes, help }) =>
      markup`<li><code>${name}:</code> ${help} <span class="soft">(${takes.replaceAll("|", ", ")})</span></li>`,
  );
  return markup`<details class="qualifiers"><summary>Qualifiers</summary><ul>${rows}</ul></details>`;
}
