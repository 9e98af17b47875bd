import { existsSync, symlinkSync, unlinkSync } from "node:fs";
import { MINUTE, type ChangeName, type Fault, type Project } from "@x/test-forge";

export interface Subject {
  project: Project;
  dir: string;
  /** A link to `REMOTE.real`, absent during an outage. Moving a repository in mid-push would strand its locks. */
  remote: string;
}

/** Those that a sync notices by itself. A last reconciliation would find the others, but also hide any miss. */
const CHANGES: ChangeName[] = [
  "comment",
  "retitle",
  "editBody",
  "label",
  "assign",
  "close",
  "reopen",
  "merge",
  "review",
  "reviewComment",
  "push",
  "openIssue",
  "openReview",
];

const FAULTS: Fault[] = [
  { status: 502, body: "<html>" },
  { status: 500 },
  { status: 429, headers: { "retry-after": "1" } },
  { status: 401 },
  { status: 404, times: 3 },
  { network: "reset" },
  { network: "cut" },
  { body: "{" },
  { delayMs: 300 },
];

/** Changes projects, and breaks forges and remotes, at random. */
export class Troubles {
  readonly counts = { changes: 0, faults: 0, outages: 0 };
  readonly #subjects: readonly Subject[];
  readonly #rng: () => number;

  constructor(subjects: readonly Subject[], rng: () => number) {
    this.#subjects = subjects;
    this.#rng = rng;
  }

  stir(): void {
    const rng = this.#rng;
    for (const { project, remote } of this.#subjects) {
      project.forge.clock.advance(2 * MINUTE);
      if (rng() < 0.4) {
        project.randomChange(rng, { only: CHANGES });
        this.counts.changes++;
      }
      if (rng() < 0.04) {
        project.forge.inject({ ...FAULTS[Math.floor(rng() * FAULTS.length)], after: Math.floor(rng() * 8) });
        this.counts.faults++;
      }
      if (!existsSync(remote)) {
        if (rng() < 0.15) symlinkSync(`${remote}.real`, remote);
      } else if (rng() < 0.02) {
        unlinkSync(remote);
        this.counts.outages++;
      }
    }
  }

  end(): void {
    for (const { project, remote } of this.#subjects) {
      project.forge.clearFaults();
      project.forge.clock.advance(2 * MINUTE);
      if (!existsSync(remote)) symlinkSync(`${remote}.real`, remote);
    }
  }
}
