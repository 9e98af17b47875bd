// The filters of `list` and `search`, as a form and as an address. Each has the name of its flag.
import { SORTS, type ListOptions } from "@x/briefing";
import { markup, type Html } from "../html.js";
import { kindHeading } from "../pages/parts.js";
import { type Site } from "../site.js";

export type View = "list" | "search";
type Choices = [value: string, text: string][];

const PLAIN = [
  "state",
  "kind",
  "author",
  "assignee",
  "reviewer",
  "involves",
  "review",
  "milestone",
  "since",
  "sort",
];
const FOLDED = {
  assignee: "Assignee",
  reviewer: "Reviewer",
  involves: "Involves",
  milestone: "Milestone",
  "no-label": "Without label",
  since: "Since (3d, a date, a tag)",
};

/** A form sends its empty fields too. */
function valuesOf(params: URLSearchParams, name: string): string[] {
  return params.getAll(name).flatMap((value) => value.trim() || []);
}

/** The values are judged by @x/briefing, which names a bad one. */
export function filterOf(params: URLSearchParams): ListOptions {
  const [draft] = valuesOf(params, "draft");
  return {
    ...Object.fromEntries(PLAIN.map((name) => [name, valuesOf(params, name)[0]])),
    labels: valuesOf(params, "label"),
    withoutLabels: valuesOf(params, "no-label"),
    draft: draft === undefined ? undefined : !["no", "false", "0"].includes(draft),
  };
}

export function filterForm(site: Site, view: View, params: URLSearchParams): Html {
  const field = (name: string, caption: string): Html[] => {
    const values = valuesOf(params, name);
    return (values.length > 0 ? values : [""]).map(
      (value) =>
        markup`<label>${caption}<input name="${name}" value="${value}" autocapitalize="off"></label>`,
    );
  };
  const select = (name: string, caption: string, choices: Choices): Html => {
    const [chosen] = valuesOf(params, name);
    // A value that was typed into the address must survive the next use of the form.
    const isListed = chosen === undefined || choices.some(([value]) => value === chosen);
    const options = [...choices, ...(isListed ? [] : [[chosen, chosen]])].map(
      ([value, text]) =>
        markup`<option value="${value}"${value === chosen && markup` selected`}>${text}</option>`,
    );
    return markup`<label>${caption}<select name="${name}">${options}</select></label>`;
  };
  const words = (...values: readonly string[]): Choices =>
    values.map((value) => [value, value.replace("-", " ")]);
  const any: Choices = [["", "any"]];
  const kinds = new Map(
    site.projects.flatMap(({ kinds }) => kinds).map((kind) => [kind.name, kindHeading(kind).toLowerCase()]),
  );
  const isList = view === "list";
  const isUnfolded = [...Object.keys(FOLDED), "review", "draft", "earlier"].some((name) => params.get(name));
  return markup`<form class="filters" action="${site.root}${view}"${!isList && markup` role="search"`}>${[
    !isList &&
      markup`<label class="query">Words to find<input type="search" name="q" value="${params.get("q")}"></label>`,
    site.projects.length > 1 &&
      select("mirror", "Project", [
        ...any,
        ...site.projects.map(({ slug, name }): Choices[0] => [slug, name]),
      ]),
    select(
      "state",
      "State",
      isList ? words("open", "closed", "merged", "all") : words("all", "open", "closed", "merged"),
    ),
    select("kind", "Kind", [...any, ...kinds]),
    field("label", "Label"),
    field("author", "Author"),
    isList && select("sort", "Sort by", words(...SORTS)),
    markup`<button>${isList ? "Filter" : "Search"}</button>`,
  ]}<details${isUnfolded && markup` open`}><summary>More filters</summary><div>${[
    Object.entries(FOLDED).map(([name, caption]) => field(name, caption)),
    select("review", "Review", [...any, ...words("approved", "changes-requested", "none")]),
    select("draft", "Draft", [...any, ...words("yes", "no")]),
    !isList &&
      select("earlier", "Edited and deleted texts", [
        ["", "leave out"],
        ["yes", "search too"],
      ]),
  ]}</div></details></form>`;
}
