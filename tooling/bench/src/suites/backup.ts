// A whole backup of a project on a real Gitea, beside Gitea's own. The server's access log counts the requests.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { addPeople, addProject, findGitea, startGitea, type GiteaProject } from "@x/real-gitea";
import { people } from "@x/test-forge";
import { duration, timeMs } from "../measure.js";
import type { Result } from "../result.js";
import { BIN, measureNode } from "../sync/command.js";

const [ISSUES, PULLS] = [160, 40];

/** Half of the items are closed. Each has 0 to 3 comments, and each second pull request a review of its code. */
async function fill(project: GiteaProject): Promise<void> {
  const heads = Array.from({ length: PULLS }, (_, at) => `change-${at}`);
  const branch = (name: string) => ({
    name,
    author: people.contributor,
    commits: [{ [`${name}.js`]: "run();\n" }],
  });
  await project.pushBranches(["main", ...heads].map(branch));
  for (let at = 0; at < ISSUES + PULLS; at++) {
    const [title, head] = [`Item ${at}`, heads[at - ISSUES]];
    const item = await (head ? project.openReview({ title, head }) : project.openIssue({ title }));
    for (let left = at % 4; left > 0; left--) await project.comment(item, "A comment.");
    if (head && at % 2 === 0) await project.reviewComment(item, "Why?", { path: `${head}.js`, line: 1 });
    if (at % 20 === 0) await project.attach(item, "trace.txt", "A trace.\n");
    if (at % 8 < 4) await project.close(item);
  }
  await project.addReleaseFile(
    await project.addRelease("v1.0.0", { body: "The first." }),
    "widgets.tar",
    "The content.",
  );
  await project.addWikiPage("Home", "Welcome.");
}

export async function* run(): AsyncGenerator<Result> {
  if (findGitea() === undefined) {
    console.error("Skipped: put gitea on PATH, or set REAL_GITEA.");
    return;
  }
  const gitea = await startGitea({
    settings: { log: { "logger.access.MODE": "file", ROOT_PATH: "log", LEVEL: "Info" } },
  });
  try {
    const { api, dir } = gitea;
    await addPeople(api, ["acme"]);
    await fill(await addProject(api, "acme/widgets"));
    const token = await api.addToken(people.maintainer, [
      "read:issue",
      "read:repository",
      "read:user",
      "read:organization",
    ]);
    // The server writes its log in the background.
    const logged = (): Promise<number> =>
      setTimeout(3000).then(() => readFileSync(join(dir, "log/access.log"), "utf8").split("\n").length);
    async function measure(work: () => Promise<unknown>): Promise<{ requests: number; text: string }> {
      const [before, ms, after] = [await logged(), await timeMs(work), await logged()];
      return { requests: after - before, text: `${after - before} in ${duration(ms)}` };
    }
    const source = [
      "--git_service",
      "gitea",
      "--clone_addr",
      `${api.access.origin}/acme/widgets`,
      "--auth_token",
      token,
    ];
    const peer = await measure(() =>
      gitea.command(
        "dump-repo",
        ...source,
        "--repo_dir",
        join(dir, "dump"),
        "--owner_name",
        "acme",
        "--repo_name",
        "widgets",
      ),
    );
    const args = [
      BIN,
      "gitea",
      "127.0.0.1",
      "acme/widgets",
      join(dir, "mirror"),
      "--api-url",
      api.url,
      "--token-env",
      "TOKEN",
      "--everything",
    ];
    for (const [name, percent] of [
      ["First run", 100],
      ["Second run", 1],
      ["Third run", 1],
    ] as const) {
      const { requests, text } = await measure(() => measureNode(args, { env: { TOKEN: token } }));
      const share = (100 * requests) / peer.requests;
      yield {
        case: `${name}: requests`,
        ours: text,
        baseline: peer.text,
        figure: `${share.toFixed(1)}%`,
        target: `at most ${percent}%`,
        met: share <= percent,
      };
    }
  } finally {
    await gitea.close();
  }
}
