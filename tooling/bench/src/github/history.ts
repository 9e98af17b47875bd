// What a project's history costs: its closed items, and its discussions.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { DAY, HOUR, MINUTE, type GitHubForge } from "@x/test-forge";
import type { Result } from "../result.js";
import { BIN } from "../sync/command.js";
import { atMost, countSync } from "./counts.js";

const CLOSED = 2000;
const BUDGET = 150;
/** A sync leaves this many requests of a quota unspent. */
const RESERVE = 2;

async function countFound(dir: string, word: string): Promise<number> {
  const args = [BIN, "search", word, dir, "--json", "--limit", String(CLOSED)];
  const { stdout } = await promisify(execFile)(process.execPath, args, { maxBuffer: 1e9 });
  return (JSON.parse(stdout) as unknown[]).length;
}

export async function* closedItems(forge: GitHubForge, freshDir: () => string): AsyncGenerator<Result> {
  const project = forge.addProject().seed({ closed: CLOSED });
  // The feed has the oldest comments first, so these are the last to arrive.
  for (const item of project.items()) {
    forge.clock.advance(MINUTE);
    project.editBody(item, "bodymarker");
    project.comment(item, "commentmarker");
  }
  const [dir, options] = [freshDir(), { flags: ["--closed"] }];
  const feeds = /state=closed|\/comments\?sort=updated&direction=asc/;

  forge.clock.advance(HOUR);
  forge.setRemaining(BUDGET + RESERVE, forge.token);
  const start = await countSync(project, dir, 0, options);
  const lastComment = forge.log.requests.findLastIndex(({ path }) => path.endsWith("/issues/comments")) + 1;
  const early = forge.log.requests.findLastIndex(({ url }) => url.includes("direction=asc")) + 1;
  const firstStep = forge.log.requests.slice(0, early).filter(({ url }) => feeds.test(url)).length;
  const found = Math.min(await countFound(dir, "bodymarker"), await countFound(dir, "commentmarker"));
  const result = atMost(
    `${CLOSED} closed items: requests until every body and plain comment is stored`,
    lastComment,
    BUDGET,
    "",
    `search finds ${found} of ${CLOSED}`,
  );
  yield { ...result, met: result.met && found === CLOSED };

  const rest = await countSync(project, dir, HOUR, options);
  const total = start.requests + rest.requests;
  const share = firstStep / (total - firstStep);
  yield {
    case: "The whole backfill: requests, against the same less that step",
    ours: String(total),
    baseline: String(total - firstStep),
    figure: `${(100 * share).toFixed(1)}% more; ${start.queries + rest.queries} are queries`,
    target: "at most 5%",
    met: share <= 0.05,
  };
}

export async function* discussions(forge: GitHubForge, freshDir: () => string): AsyncGenerator<Result> {
  const project = forge.addProject();
  for (let count = 0; count < 500; count++) {
    forge.clock.advance(HOUR);
    const discussion = project.discussions.open();
    for (let left = count % 8; left > 0; left--)
      project.discussions.reply(project.discussions.comment(discussion));
  }
  const dir = freshDir();
  for (const [name, afterMs] of [
    ["first sync", HOUR],
    ["idle hour", HOUR],
    ["weekly pass", 7 * DAY],
  ] as const) {
    const { queries, points } = await countSync(project, dir, afterMs);
    yield {
      case: `500 discussions, ${name}: queries`,
      ours: String(queries),
      baseline: "",
      figure: `${points} points`,
    };
  }
}
