// Writes the labels and milestones that a target lacks. Those that it has already stay as they are.
import { labelKey } from "../target.js";
import { attempt, type Run } from "./run.js";
import type { FileWriter } from "./write-files.js";

export interface PlanningIds {
  /** By `labelKey`. */
  labels: Map<string, { name: string; id: number }>;
  /** By title. */
  milestones: Map<string, { id: number; state: string }>;
}

export async function writePlanning(run: Run, files: FileWriter): Promise<PlanningIds> {
  const { target, plan } = run;
  const readLabels = async (): Promise<PlanningIds["labels"]> =>
    new Map((await target.labels()).map((label) => [labelKey(target, label.name), label]));
  const readMilestones = async (): Promise<PlanningIds["milestones"]> =>
    new Map((await target.milestones()).map((milestone) => [milestone.title.trim(), milestone]));
  const [labels, milestones] = [await readLabels(), await readMilestones()];
  // An item that is made without its label or milestone would never get it.
  const common = { kind: "other", isMissing: true, needsAccess: true } as const;

  for (const label of plan.labels) {
    const { name } = label;
    const key = labelKey(target, name);
    if (labels.has(key)) continue;
    const look = async (): Promise<number | undefined> => (await readLabels()).get(key)?.id;
    const id = await attempt(run, `The label ${name}`, {
      ...common,
      id: `label ${key}`,
      send: () => target.addLabel(label),
      look,
    });
    if (id !== undefined) labels.set(key, { name, id });
  }
  for (const milestone of plan.milestones) {
    const title = milestone.title.trim();
    if (milestones.has(title)) continue;
    const description = await files.withAddresses(milestone.description);
    const id = await attempt(run, `The milestone ${title}`, {
      ...common,
      id: `milestone ${title}`,
      send: () => target.addMilestone({ ...milestone, description }),
      look: async () => (await readMilestones()).get(title)?.id,
    });
    if (id !== undefined) milestones.set(title, { id, state: "open" });
  }
  return { labels, milestones };
}

/** Call it once the items are made, since not every forge lets one join a closed milestone. */
export async function closeMilestones(run: Run, { milestones }: PlanningIds): Promise<void> {
  for (const { title, state } of run.plan.milestones) {
    const found = milestones.get(title.trim());
    if (state === "open" || found?.state !== "open") continue;
    const send = (): Promise<void> => run.target.closeMilestone(found.id);
    await attempt(run, `Closing the milestone ${title}`, {
      kind: "other",
      id: `close milestone ${found.id}`,
      send,
    });
  }
}
