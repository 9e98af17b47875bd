import { isRecord } from "@x/format";
import type { Project } from "../forge.js";
import type { Context } from "../sync/context.js";
import { DAILY_MS } from "../time.js";

const CACHE_NAME = "project";

export type ProjectFacts = Pick<Project, "name" | "hasCode" | "hasWiki" | "about">;

/** What the forge says of the project. Where a run has not asked anyway, an answer of the last day will do. */
export async function projectFacts({ manifest, store, identity, due }: Context): Promise<ProjectFacts> {
  const saved = store.cache.get(CACHE_NAME);
  if (!manifest.outcome.project && isRecord(saved) && due.isWaiting("project")) return saved;
  const { name, hasCode, hasWiki, about } = manifest.outcome.project ?? (await identity.verifyAgain());
  const facts = { name, hasCode, hasWiki, about };
  if (JSON.stringify(facts) !== JSON.stringify(saved)) store.cache.set(CACHE_NAME, facts);
  due.note("project", "", DAILY_MS);
  return facts;
}
