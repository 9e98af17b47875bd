import {
  filesOf,
  groupSteps,
  headBranchOf,
  itemMarks,
  marked,
  overviewOf,
  type Conversation,
  type Diff,
} from "@x/briefing";
import { line, lineWithCode, markPills, markup, type Content, type Html } from "@x/briefing/html";
import { facetUrl, itemUrl, keyOf, type Project, type Site, type Tab } from "../site.js";
import { filesHtml } from "./files.js";
import { linksOf } from "./item-links.js";
import { filterClasses, overviewHtml } from "./overview.js";
import { NOBODY, notices, statePill, tabs, time, titleOf } from "./parts.js";
import type { Page } from "./shell.js";
import { sidebar } from "./sidebar.js";
import { StepRenderer } from "./steps.js";

function byline(site: Site, project: Project, item: Conversation): Html {
  const { author, review } = item;
  const who = author
    ? markup`<a class="who" href="${facetUrl(site, project, "author", author)}">${line(author)}</a>`
    : NOBODY;
  const branches =
    review?.head_branch &&
    review.base_branch &&
    markup` · <code>${line(headBranchOf(review) ?? "")}</code> into <code>${line(review.base_branch)}</code>`;
  const merge =
    review &&
    item.state === "merged" &&
    markup` · merged ${review.merged_by && markup`by <b class="who">${line(review.merged_by)}</b> `}${time(review.merged_at ?? item.closed_at, "day")}`;
  return markup`<p class="byline">${statePill(item)} ${markPills(itemMarks(item))}${who} opened this ${keyOf(project, item).kind.noun} ${time(item.created_at, "day")}${merge}${branches}</p>`;
}

/** What a served page has above its diff, and the part of the diff that was chosen there, if any. */
interface ChosenDiff {
  choices: Content;
  part: Diff | undefined;
}

/** What only a served page has. */
interface Served {
  diff?: ChosenDiff;
  buttons?: Content;
}

/** Gives a function, so that a review's two pages share their rendered threads. `item` needs its diff. */
export function itemPages(
  site: Site,
  project: Project,
  item: Conversation,
): (tab: Tab, served?: Served) => Page {
  const links = linksOf(site, project, item);
  const renderer = new StepRenderer(item, links);
  const key = keyOf(project, item);
  const whole = overviewOf(item.conversation);
  const conversation = (): Html => {
    const groups = groupSteps(item.conversation);
    const overview = overviewHtml(whole, groups.length);
    // Of two headings with the same words, the one that is rendered first gets the plain anchor.
    const description = renderer.description();
    const parts = groups.map(
      (steps) => markup`<div class="${filterClasses(steps)}">${renderer.group(steps)}</div>`,
    );
    return markup`<div class="item">${sidebar(site, project, item, links)}<div>${overview}<div class="part">${description}</div>${parts}</div></div>`;
  };
  return (tab, { diff: chosen, buttons } = {}) => {
    const choice = (each: Tab, text: string) => ({
      text,
      href: itemUrl(site, project, key, each),
      isCurrent: each === tab,
    });
    const files = item.diff?.length
      ? choice("files", `Files changed (${item.diff.length})`)
      : site.form === "served"
        ? choice("files", "Files changed")
        : { text: "No diff is mirrored" };
    return {
      title: marked(itemMarks(item), `${titleOf(item)} · ${item.reference}`),
      project,
      section: item.kind,
      hasOpenThreads: tab === "conversation" && whole.open.length > 0,
      main: markup`<div class="heading"><h1>${lineWithCode(titleOf(item))} <span class="soft">${item.reference}</span></h1>${buttons && markup`<div class="buttons" id="buttons">${buttons}</div>`}</div>${byline(site, project, item)}
        ${notices(item.gaps)}${item.review ? tabs("Parts", [choice("conversation", "Conversation"), files]) : markup`<div class="tabs"></div>`}
        ${tab === "files" ? [chosen?.choices, filesHtml(chosen?.part ?? { ...item, files: filesOf(item) }, renderer)] : conversation()}`,
    };
  };
}
