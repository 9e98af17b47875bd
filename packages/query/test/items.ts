import { answer, corpusOf, parseQuery } from "../src/index.js";

const AT = "2026-03-02T09:00:00.000Z";
const REVIEW = {
  ...{ checks: "none", conflicts: false, verdict: "none", base_branch: "main", head_branch: "topic" },
  ...{ reviewers: [], awaited: [], paths: [] },
};

/** `texts` are its comments. */
function item({ title = "", texts = [], review, ...others } = {}) {
  return {
    ...{
      source: "acme/widgets",
      kind: review ? "pull" : "issue",
      state: "open",
      draft: false,
      locked: false,
    },
    ...{ author: "reporter", labels: [], assignees: [], milestone: null, comments: texts.length },
    ...{ created_at: AT, updated_at: AT, closed_at: null, commenters: [], mentioned: [] },
    review: review && { ...REVIEW, ...review },
    texts: [...texts.map((text) => ({ part: "comments", text })), { part: "title", text: title }],
    ...others,
  };
}

/** Gives a function that answers a query, with the matches as a string of their positions. */
export function asker(items, more = {}) {
  const corpus = { ...corpusOf("acme/widgets", items.map(item)), ...more };
  return (text, options) => {
    const found = answer([corpus], parseQuery(text), { nowMs: Date.parse(AT), ...options });
    return { ...found, found: found.matches.map(({ position }) => position).join("") };
  };
}
