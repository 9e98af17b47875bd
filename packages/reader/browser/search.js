// The search page of an exported site.
import { answer, excerptOf, parseQuery, QueryError } from "@x/query";
import { loadProject } from "./data.js";

const PAGE_SIZE = 30;
const [results, summary, notes, more] = ["results", "summary", "notes", "more"].map((id) =>
  document.getElementById(id),
);

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), className && { className });
  made.append(...children);
  return made;
}

function pills(marks) {
  return marks.flatMap((mark) => [element("span", "pill amber", mark), " "]);
}

function snippetOf(text, terms) {
  const { snippet, highlights } = excerptOf(text, terms);
  const marked = highlights.flatMap(([start, end], at) => [
    snippet.slice(highlights[at - 1]?.[1], start),
    element("mark", "", snippet.slice(start, end)),
  ]);
  return [...marked, snippet.slice(highlights.at(-1)?.[1])];
}

function rowOf({ row, passage: [anchor, text, ...marks] }, terms, missing) {
  const title = Object.assign(element("a", "title stop", row.title), {
    href: row.path + (anchor && `#${anchor}`),
  });
  const standing = row.standing.flatMap(([words, tone]) => [" ", element("span", `pill ${tone}`, words)]);
  const parts = [
    ...pills(row.marks),
    title,
    element("p", "meta", row.byline, missing.length > 0 ? ` · lacks ${missing.join(" ")}` : "", ...standing),
    element("p", "snippet", ...pills(marks), ...snippetOf(text, terms)),
  ];
  return element(
    "li",
    "",
    element("span", `pill state ${row.tone}`, row.state),
    element("div", "", ...parts),
  );
}

async function showMore(projects, { matches, terms, missingFrom }) {
  more.hidden = true;
  const next = matches.slice(results.children.length, results.children.length + PAGE_SIZE);
  const loaded = await Promise.all(next.map((match) => projects[match.corpus].loadMatch(match)));
  results.append(...loaded.map((each, at) => rowOf(each, terms, missingFrom(next[at]))));
  more.hidden = results.children.length === matches.length;
  const count = `${matches.length} result${matches.length === 1 ? "" : "s"}`;
  summary.textContent = matches.length > 0 ? count : "Nothing matches. Try fewer words, or a prefix*.";
}

function fail(error) {
  summary.textContent =
    error instanceof QueryError
      ? `${error.message} ${error.hint}`
      : `The search failed. ${error.message} This copy of the site may be incomplete.`;
}

async function search(text) {
  document.querySelector("input[type=search]").value = text;
  if (text.trim() === "") return;
  summary.textContent = "Searching…";
  const query = parseQuery(text);
  const slugs = results.dataset.projects.split(" ");
  const projects = await Promise.all(slugs.map((slug) => loadProject(slug, query)));
  const found = answer(projects, query, { partial: true });
  const named = projects.flatMap((project) =>
    project.referred.map((position) => project.loadMatch({ position })),
  );
  if (named.length === 1 && query.reference && !query.reference.isBare) {
    const { row } = await named[0];
    return location.replace(row.path + (query.reference.anchor ? `#${query.reference.anchor}` : ""));
  }
  notes.append(...found.notes.map((note) => element("p", "notice", note)));
  more.onclick = () => showMore(projects, found).catch(fail);
  await showMore(projects, found);
}

search(new URLSearchParams(location.search).get("q") ?? "").catch(fail);
