import { describeStep, MERGE_WORDS, plural, type Conversation, type ReviewState } from "@x/briefing";
import type { Check } from "@x/mirror/read";
import { markup, type Content, type Html } from "../html.js";
import type { Project, Site } from "../site.js";
import { labelLinks, line, NOBODY, pill, type Tone } from "./parts.js";
import { VERDICT_TONES } from "./steps.js";

const CHECK_TONES: Record<Check["state"], Tone> = { passed: "green", failed: "red", pending: "amber" };
/** More passed checks than this are folded. */
const PASSED_SHOWN = 5;

function section(heading: string, content: Content): Content {
  const isEmpty = !content || (Array.isArray(content) && content.length === 0);
  return !isEmpty && markup`<section><h2>${heading}</h2>${content}</section>`;
}

function pair(name: Content, state: Html): Html {
  return markup`<p class="pair"><span>${name}</span>${state}</p>`;
}

function remark(text: Content): Html {
  return markup`<p class="soft">${text}</p>`;
}

function reviewers({ verdicts, commenters, awaited }: ReviewState, isOpen: boolean): Content {
  const rows = [
    ...(verdicts ?? []).map(({ author, verdict, current }) =>
      pair(
        [line(author ?? NOBODY), !current && markup`<small>before the last push</small>`],
        pill(VERDICT_TONES[verdict ?? "commented"], describeStep({ verdict })),
      ),
    ),
    ...commenters.map((login) => pair(line(login), pill("grey", "commented"))),
    ...(isOpen ? awaited : []).map((login) => pair(line(login), pill("amber", "awaited"))),
  ];
  return verdicts ? (rows.length > 0 ? rows : remark("None")) : [rows, remark("Verdicts are not mirrored")];
}

function checkRows(checks: Check[] | null): Content {
  if (!checks?.length) return remark(checks ? "None" : "Not mirrored");
  const row = ({ name, state, url }: Check): Html =>
    pair(
      url ? markup`<a href="${url}">${line(name) || "check"}</a>` : line(name),
      pill(CHECK_TONES[state], state),
    );
  const having = (state: Check["state"]): Html[] => checks.filter((each) => each.state === state).map(row);
  const passed = having("passed");
  const folded = markup`<details><summary>${plural(passed.length, "check")} passed</summary>${passed}</details>`;
  return [having("failed"), having("pending"), passed.length > PASSED_SHOWN ? folded : passed];
}

export function sidebar(site: Site, project: Project, item: Conversation): Html {
  const { review, labels, assignees, milestone, url } = item;
  const isOpen = item.state === "open";
  return markup`<aside aria-label="About this item">${[
    review && section("Reviews", reviewers(review, isOpen)),
    review && section("Checks", checkRows(review.checks)),
    review && isOpen && section("Mergeable", markup`<p class="sentence">${MERGE_WORDS[review.merge]}</p>`),
    section("Labels", labelLinks(site, project, labels)),
    section(
      "Assignees",
      assignees.map((login) => markup`<p>${line(login)}</p>`),
    ),
    section("Milestone", milestone && markup`<p>${line(milestone)}</p>`),
    section("Source", url && markup`<p><a href="${url}">Open on the forge</a></p>`),
  ]}</aside>`;
}
