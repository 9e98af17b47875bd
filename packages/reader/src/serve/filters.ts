// The filters of `list` and `search`, as a form and as an address. Each has the name of its flag.
import type { Filter } from "@x/briefing";
import { markup, type Content, type Html } from "@x/briefing/html";
import { filterFrom, FLAGS, type Flag } from "@x/query";
import { kindHeading } from "../pages/parts.js";
import { queryHelp } from "../pages/query-help.js";
import { type Site } from "../site.js";

export type View = "list" | "search";
type Choices = [value: string, text: string][];

/** The other filters are folded away. */
const IN_SIGHT = ["state", "kind", "label", "author", "sort"];
const CAPTIONS: Record<string, string> = {
  "no-label": "Without label",
  since: "Since (3d, a date, a tag)",
  sort: "Sort by",
  status: "Checks",
};
/** What an empty choice means, where that is not "any". */
const DEFAULTS: Record<View, Record<string, string>> = {
  list: { state: "open", sort: "created" },
  search: { state: "all", sort: "relevance" },
};

/** A form sends its empty fields too. */
function valuesOf(params: URLSearchParams, name: string): string[] {
  return params.getAll(name).flatMap((value) => value.trim() || []);
}

/** The values are judged by @x/query, which names a bad one. */
export function filterOf(params: URLSearchParams): Filter {
  return filterFrom(({ name, form }) =>
    form === "texts" ? valuesOf(params, name) : valuesOf(params, name)[0],
  );
}

function select(params: URLSearchParams, name: string, caption: string, choices: Choices): Html {
  const [chosen] = valuesOf(params, name);
  // A value that was typed into the address must survive the next use of the form.
  const isListed = chosen === undefined || choices.some(([value]) => value === chosen);
  const options = [...choices, ...(isListed ? [] : [[chosen, chosen]])].map(
    ([value, text]) =>
      markup`<option value="${value}"${value === chosen && markup` selected`}>${text}</option>`,
  );
  return markup`<label>${caption}<select name="${name}">${options}</select></label>`;
}

function control(site: Site, view: View, params: URLSearchParams, { name, choices }: Flag): Content {
  const caption = CAPTIONS[name] ?? name.charAt(0).toUpperCase() + name.slice(1);
  if (!choices) {
    const values = valuesOf(params, name);
    return (values.length > 0 ? values : [""]).map(
      (value) =>
        markup`<label>${caption}<input name="${name}" value="${value}" autocapitalize="off"></label>`,
    );
  }
  const usual = DEFAULTS[view][name] ?? "any";
  const kinds = site.projects.flatMap(({ kinds }) => kinds);
  const others: Choices =
    name === "kind"
      ? [...new Map(kinds.map((kind) => [kind.name, kindHeading(kind).toLowerCase()]))]
      : choices.filter((value) => value !== usual).map((value) => [value, value.replace("-", " ")]);
  return select(params, name, caption, [["", usual], ...others]);
}

export function filterForm(site: Site, view: View, params: URLSearchParams): Html {
  const isList = view === "list";
  const folded = FLAGS.filter(({ name }) => !IN_SIGHT.includes(name));
  const controls = (flags: readonly Flag[]): Content =>
    flags.map((flag) => control(site, view, params, flag));
  const projects = site.projects.map(({ slug, name }): Choices[0] => [slug, name]);
  const query = markup`<label class="query">Words to find<input type="search" name="q" value="${params.get("q")}"></label>`;
  const isUnfolded = [...folded.map(({ name }) => name), isList ? "q" : "earlier"].some((name) =>
    params.get(name),
  );
  return markup`<form class="filters" action="${site.root}${view}"${!isList && markup` role="search"`}>${[
    !isList && query,
    projects.length > 1 && select(params, "mirror", "Project", [["", "any"], ...projects]),
    controls(FLAGS.filter((flag) => !folded.includes(flag))),
    markup`<button>${isList ? "Filter" : "Search"}</button>`,
  ]}<details${isUnfolded && markup` open`}><summary>More filters</summary><div>${[
    controls(folded),
    isList
      ? query
      : select(params, "earlier", "Edited and deleted texts", [
          ["", "leave out"],
          ["yes", "search too"],
        ]),
  ]}</div></details></form>${!isList && queryHelp()}`;
}
