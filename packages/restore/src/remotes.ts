import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Remote } from "@x/code";
import type { Target } from "@x/format";

/** How git reaches the target's repositories. */
export class Remotes {
  readonly #target: Target;
  readonly #caFile: string;

  constructor(target: Target, scratchDir: string) {
    this.#target = target;
    this.#caFile = join(scratchDir, "authorities.pem");
  }

  async of(repository: "code" | "wiki"): Promise<Remote> {
    const { ca, ...remote } = await this.#target.git.remote(repository);
    if (ca !== undefined) writeFileSync(this.#caFile, ca);
    return { ...remote, caFile: ca && this.#caFile };
  }
}
