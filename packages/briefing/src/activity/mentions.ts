// The mentions that have not been answered.
import { isSpeech, type Entry } from "@x/format";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { asksSomething, isOnlyManners, isOnlyRerun } from "./gist.js";
import { mentionsIn } from "./prose.js";
import type { Quoter } from "./quotes.js";
import { madeBy, WAITS_MS, type PendingRequest } from "./request.js";

export function mentions(item: MirroredItem, quoter: Quoter): PendingRequest[] {
  // Undefined stands for the description.
  const waiting = new Map<string, { entry: Entry | undefined; question: Entry | undefined }>();
  for (const entry of [undefined, ...item.entries.filter(isSpeech)]) {
    const said = entry ?? item;
    const called = entry?.thread?.resolved === true || isOnlyManners(said.body) ? [] : mentionsIn(said.body);
    const question = called.length > 0 && !isByBot(said) && asksSomething(said.body) ? entry : undefined;
    for (const to of called) {
      // A bot's mention must not hide a person's, nor a later "cc" the question that is still open.
      if (!isByBot(said) || !waiting.has(to))
        waiting.set(to, { entry, question: question ?? waiting.get(to)?.question });
    }
    if (!isOnlyRerun(said.body)) waiting.delete(loginOf(said));
  }
  return Array.from(waiting, ([to, { entry, question }]) => ({
    code: "mentioned",
    to,
    text: `mentioned by ${nameOf((entry ?? item).author)}`,
    at: msOf(entry ? entry.at : item.created_at),
    file: entry ? fileOf(item, entry.file) : item.file,
    quote: quoter.mention(question ?? entry, to),
    ...madeBy(entry ?? item),
  }));
}

/** Closing an item settles what its description asks, but not a recent comment to somebody who has not acted since. */
export function mentionsOnClosed(item: MirroredItem, quoter: Quoter): PendingRequest[] {
  const closedMs = msOf(item.closed_at, item.updated_at);
  const acts = item.entries.filter(({ type, action }) => type === "commit" || action !== undefined);
  const actedMs = new Map(acts.map((entry) => [loginOf(entry), msOf(entry.at)]));
  return mentions(item, quoter).filter(
    ({ to, at, file }) => file !== item.file && at >= closedMs - WAITS_MS && (actedMs.get(to) ?? 0) <= at,
  );
}
