import { DAY, HOUR, startForgejo, type ForgejoProject } from "@x/test-forge";
import type { Result } from "../result.js";
import { measureSync } from "../sync/command.js";
import { withForge } from "../sync/site.js";

const PAGE = 50;

/** One request for each page of each file, with the empty page that ends a timeline, and no feed. */
function plainCost(project: ForgejoProject): number {
  const costs = project.items().map(({ kind, number, state }) => {
    const files = project.expectedBundle(kind, number) as Record<
      string,
      Record<string, unknown>[] | undefined
    >;
    const count = (name: string): number => files[`${name}.json`]?.length ?? 0;
    const timeline = Math.ceil((count("events") + count("review-comments")) / PAGE) + 1;
    const conversation = timeline + Math.sign(Number(project.expectedRow(kind, number).comments));
    if (kind === "issue") return conversation;
    const lists = ["reviews", "commits", "files", "statuses"].map(
      (name) => Math.ceil(count(name) / PAGE) || 1,
    );
    const codeComments = files["reviews.json"]?.filter((review) => review.comments_count).length ?? 0;
    return lists.reduce((a, b) => a + b, conversation + 1 + codeComments + Number(state === "open"));
  });
  return costs.reduce((a, b) => a + b, Math.ceil(costs.length / PAGE));
}

async function measure(project: ForgejoProject, dir: string): Promise<Result[]> {
  async function requestsAfter(ms: number): Promise<number> {
    project.forge.clock.advance(ms);
    return (await measureSync(project, dir, { anonymous: true })).requests;
  }
  const plain = plainCost(project);
  const [first, idle, weekly] = [
    await requestsAfter(0),
    await requestsAfter(HOUR),
    await requestsAfter(7 * DAY),
  ];
  const share = (requests: number): string => `${Math.round((100 * requests) / plain)}%`;
  const row = (name: string, requests: number): Result => ({
    case: `${name}: requests`,
    ours: String(requests),
    baseline: String(plain),
    figure: share(requests),
  });
  return [
    { ...row("First sync", first), target: "at most 100%", met: first <= plain },
    { ...row("Idle run", idle), baseline: "", figure: "", target: "at most 4", met: idle <= 4 },
    row("Weekly pass", weekly),
  ];
}

export function run(): AsyncIterable<Result> {
  return withForge(startForgejo({ keepRequests: false }), async function* (forge, freshDir) {
    yield* await measure(forge.addProject().seed({ issues: 140, reviews: 60, closed: 800 }), freshDir());
  });
}
