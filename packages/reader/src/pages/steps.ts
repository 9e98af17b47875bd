// The comments, threads, commits and events of one item.
import {
  commentMarks,
  describeReactions,
  describeStep,
  plural,
  suggestionFinder,
  threadLines,
  threadNotes,
  threadPlace,
  threadState,
  type Conversation,
  type Step,
  type StepGroup,
} from "@x/briefing";
import { Html, line, lineWithCode, markPills, markup, type Content } from "@x/briefing/html";
import type { Action, EarlierText, Verdict } from "@x/format";
import { media, type Links } from "../markdown/links.js";
import { renderMarkdown } from "../markdown/render.js";
import { reviewAnchors } from "./review-anchors.js";
import { colourOf, NOBODY, pill, time, type Tone } from "./parts.js";
import { patchHtml, PatchPainter } from "./patch.js";

const VERDICT_TONES: Record<Verdict, Tone> = {
  approved: "green",
  changes_requested: "red",
  commented: "grey",
  dismissed: "grey",
};
const ACTION_TONES: Partial<Record<Action, Tone>> = { merged: "purple", closed: "red", reopened: "green" };
const DESCRIPTION_ID = "description";

type Comment = Pick<Step, "id" | "url" | "author" | "at" | "body"> & Partial<Step>;

export class StepRenderer {
  readonly #item: Conversation;
  readonly #links: Links;
  readonly #painter = new PatchPainter();
  /** A thread stands on both of a review's pages, and is rendered once. */
  readonly #rendered = new Map<Step, Html>();
  readonly #reviewAnchors: Map<Step, Html>;

  constructor(item: Conversation, links: Links) {
    this.#item = item;
    this.#reviewAnchors = reviewAnchors(item.conversation);
    this.#links = links;
  }

  description(): Html {
    const { url, author, created_at: at, body, earlier, attached } = this.#item;
    const author_deleted = this.#item.deleted_accounts?.some((name) => name === author) ? true : undefined;
    return this.#comment(
      { id: DESCRIPTION_ID, url, author, author_deleted, at, body, earlier, attached },
      "opened this",
    );
  }

  /** Leave the code out where the thread stands below its line already. */
  group(steps: StepGroup, withCode = true): Html {
    const [first] = steps;
    const { thread } = first;
    if (first.type === "event" || first.type === "commit") return this.#event(first);
    if (!thread || (thread.path === null && thread.resolved === null && steps.length === 1))
      return this.#step(first);
    const hasNews = steps.some((step) => step.new);
    const isFolded = !hasNews && ["resolved", "outdated"].includes(threadState(first) ?? "");
    const place = thread.path === null ? "Thread" : markup`<code>${line(threadPlace(thread))}</code>`;
    const resolver = thread.resolved_by && markup` by ${line(thread.resolved_by.login)}`;
    const marks = [
      thread.resolved === true && pill("green", ["Resolved", resolver]),
      thread.resolved === false && pill("amber", "Unresolved"),
      steps.some(({ restricted }) => restricted) && markPills(commentMarks({ restricted: true })),
      ...threadNotes(thread).map((note) => pill("grey", note)),
      thread.outdated && pill("grey", "Outdated"),
      hasNews && pill("blue", "New"),
    ];
    return markup`<details class="thread"${!isFolded && markup` open`}><summary class="stop">${place} · ${plural(steps.length, "comment")}${marks.map((mark) => mark && [" ", mark])}</summary>
      ${withCode && patchHtml(this.#painter.lines(threadLines(steps), thread.path))}${steps.map((step) => this.#step(step))}</details>`;
  }

  #step(step: Step): Html {
    if (step.withheld) {
      return markup`<div class="event"${step.id && markup` id="${step.id}"`}>${markPills(commentMarks(step))}A comment is left out · ${time(step.at)}</div>`;
    }
    const { verdict } = step;
    const did = describeStep(step);
    const tone = step.answer ? "green" : verdict && verdict !== "commented" && VERDICT_TONES[verdict];
    const shown = tone ? pill(tone, did) : did;
    const html = this.#rendered.get(step) ?? this.#comment(step, shown);
    this.#rendered.set(step, html);
    return markup`${this.#reviewAnchors.get(step)}${html}`;
  }

  #comment(comment: Comment, did: Content): Html {
    const { id, url, author, at, body, deleted, role, new: isNew } = comment;
    const name = author ?? NOBODY;
    const avatar = markup`<span class="avatar ${colourOf(name)}" aria-hidden="true">${/[a-z\d]/i.exec(name)?.[0].toUpperCase() ?? "?"}</span>`;
    const marks = [
      role && role !== "other" && pill("grey", role),
      markPills(commentMarks(comment)),
      comment.author_deleted && pill("grey", "deleted account"),
      isNew && pill("blue", "New"),
    ];
    // As a character, the arrow would make Node hold the whole page in two bytes for each letter.
    const origin = url && markup`<a class="origin" href="${url}" aria-label="On the forge">&#8599;</a>`;
    // Forgejo's address of a review ends in the id of its place on the timeline, which is not the review's own.
    const anchor = /#([\w-]+)$/.exec(url ?? "")?.[1];
    const forgeAnchor = anchor !== undefined && anchor !== id && markup` id="${anchor}"`;
    const text = deleted
      ? markup`<details class="earlier"><summary>Deleted on the forge. Its last words</summary>${this.#text(body, comment)}</details>`
      : body.trim() !== ""
        ? this.#text(body, comment)
        : id === DESCRIPTION_ID && markup`<p class="text soft">${this.#missingDescription()}</p>`;
    const reactions =
      comment.reactions && markup`<p class="reactions">${describeReactions(comment.reactions)}</p>`;
    const whole = [
      text,
      this.#attached(comment),
      reactions,
      comment.earlier?.map((each) => this.#earlier(each)),
    ];
    const content = comment.hidden
      ? markup`<details class="earlier"><summary>Show the hidden comment</summary>${whole}</details>`
      : whole;
    return markup`<article class="comment stop${isNew && " new"}"${id && markup` id="${id}"`}><header${forgeAnchor}>${avatar}<b class="who">${line(name)}</b> ${did} <a class="when" href="#${id}">${time(at)}</a>${marks}${origin}</header>
      ${content}</article>`;
  }

  /** A file that the text links to is shown there. The link may be relative, so only its end is compared. */
  #attached({ attached = [], body }: Pick<Comment, "attached" | "body">): Content {
    const unlinked = attached.filter(({ url }) => !body.includes(url.split("/").slice(-2).join("/")));
    const files = unlinked.map(({ name, url }) => {
      const target = this.#links.address(url);
      if (target?.saved) return markup`<p>${new Html(media(target, name, false))}</p>`;
      return markup`<p>Attached: ${target ? markup`<a href="${target.href}">${line(name)}</a>` : line(name)}</p>`;
    });
    return files.length > 0 && markup`<div class="text">${files}</div>`;
  }

  #missingDescription(): string {
    return this.#item.details === "missing" ? "No description is mirrored yet." : "No description.";
  }

  #text(body: string, { suggestions, thread }: Partial<Step> = {}): Html {
    const find = suggestionFinder(suggestions);
    const suggestion = (code: string): string | undefined => {
      const found = find([code]);
      return found && this.#painter.suggestion(found, thread?.path ?? null).source;
    };
    return markup`<div class="text">${renderMarkdown(body, suggestions ? { ...this.#links, suggestion } : this.#links)}</div>`;
  }

  #earlier({ type, text, noticed_at, attached }: EarlierText): Html {
    const isTitle = type === "title";
    return markup`<details class="earlier"><summary>Edited. The ${isTitle ? "title" : "text"} as it was before ${time(noticed_at)}</summary>
      ${isTitle ? markup`<p class="text">${line(text)}</p>` : this.#text(text)}${this.#attached({ attached, body: text })}</details>`;
  }

  #event(step: Step): Html {
    const { type, id, author, at, body, action } = step;
    const who =
      (author !== null || type === "event") && markup`<b class="who">${line(author ?? NOBODY)}</b> `;
    const words = [
      markPills(commentMarks(step)),
      who,
      eventWords(step, this.#links),
      " · ",
      time(at),
      step.new && [" ", pill("blue", "New")],
    ];
    const tone = action && ACTION_TONES[action];
    const message = type === "commit" && body.replace(/^[^\n]*/, "").trim();
    return markup`<div class="event${tone && ` ${tone}`}"${id && markup` id="${id}"`}>${words}${message && markup`<details class="commit"><summary>Message</summary><pre>${message}</pre></details>`}</div>`;
  }
}

function eventWords(step: Step, links: Links): Content {
  const { type, body, action, targets, sha, url } = step;
  if ((action === "labelled" || action === "unlabelled") && targets.length > 0) {
    const labels = targets.map(
      (label) => markup` <span class="label ${colourOf(label)}">${line(label)}</span>`,
    );
    return [action === "labelled" ? "added" : "removed", labels];
  }
  const short = sha && markup`<code>${line(sha.slice(0, 7))}</code>`;
  const hash = short && url ? markup`<a class="when" href="${url}">${short}</a>` : short;
  if (type === "commit") return ["committed ", hash, " ", lineWithCode(body.split("\n", 1).join())];
  const did = describeStep(step).replace(/\b([\da-f]{7})[\da-f]{33,57}\b/g, "`$1`");
  const [, words = "", address, rest = ""] =
    (did.length < 1000 && /^(.*? )(https?:\/\/\S+)(.*)$/.exec(did)) || [];
  const target = address && links.address(address);
  if (target)
    return markup`${line(words)} <a href="${target.href}">${line(target.label ?? address)}</a> ${line(rest)}`;
  return [lineWithCode(did), sha && !did.includes(sha.slice(0, 7)) && [" ", hash]];
}
