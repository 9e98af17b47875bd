// GitLab shows a system note only to those who may read all that it names, but the note itself bears no mark.
import { loose, type Fields, type Surroundings } from "@x/format";

/** A design's reference has its file's name after the number of its issue. */
const NAME_IN_REFERENCE = /(?<=^|[\s(])([\w./-]+)(?:[#!&$]\d+\b(?:\[[^\]]*\])?|@[\da-f]{7,64}\b)/g;
const NUMBERED_REFERENCE = /(?<=^|[\s(])[\w./-]*([#!&$])(\d+)\b(?:\[[^\]]*\])?/g;
/** Wiki pages and vulnerabilities are named like this: `[wiki_page:acme/tools:Plans]`. */
const BRACKETED_REFERENCE = /(?<=^|\s)\[[a-z_]+:[^\]]+\](?!\()/g;
const EMAIL_ADDRESS = /[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)+/gi;
/** These system notes quote a title, a task or commit messages, which a visitor sees as they are. */
const QUOTES_TEXT =
  /^(<p>)?(changed title|title changed|added \d+ (new )?commit|marked the (checklist item|task))/i;

/** Epics and snippets are not mirrored, so nothing tells whether they are public. */
const KIND_BY_SIGN: Record<string, string | undefined> = { "#": "issue", "!": "merge-request" };
const LEFT_OUT = "an item that is left out";

/** A note does not tell whether another project is private. GitLab also masks the addresses of Service Desk's participants. */
export function withoutOutsiders(body: string, { isOwn }: Surroundings): string {
  if (QUOTES_TEXT.test(body)) return body;
  return body
    .replace(EMAIL_ADDRESS, "(an e-mail address)")
    .replace(NAME_IN_REFERENCE, (reference, name: string) =>
      isOwn(name) ? reference : "(in another project)",
    );
}

/** It takes every reference for one to this project, so `withoutOutsiders` has to come first. */
export function withoutHiddenItems(body: string, { isKeptBack }: Surroundings): string {
  if (QUOTES_TEXT.test(body)) return body;
  return body
    .replace(NUMBERED_REFERENCE, (reference, sign: string, number: string) => {
      const kind = KIND_BY_SIGN[sign];
      return kind === undefined || isKeptBack(kind, Number(number)) ? LEFT_OUT : reference;
    })
    .replace(BRACKETED_REFERENCE, LEFT_OUT);
}

/** `links` is an issue's `_links`, which has the original of a duplicate only for those who can read it. */
export function namesHiddenOriginal(links: Fields, { isKeptBack }: Surroundings): boolean {
  const [, project, number] = /^(.*)\/issues\/(\d+)$/.exec(loose.text(links.closed_as_duplicate_of)) ?? [];
  return project === undefined || project !== links.project || isKeptBack("issue", Number(number));
}

export function isNoteAboutCode({ body }: Fields): boolean {
  return /^(created branch|mentioned in commit|closed via commit) /.test(loose.text(body));
}

/** The branch for an issue can be made in a private fork, which the note then links to. */
export function isForeignBranchNote({ body }: Fields, { isOwn }: Surroundings): boolean {
  const link = /^created branch \[`.*`\]\((\S+)\)/.exec(loose.text(body))?.[1];
  return link !== undefined && !isOwn(link);
}

export function isNoteAboutContacts({ body }: Fields): boolean {
  return /^(added|removed) \d+ contacts?\b/.test(loose.text(body));
}
