import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { redact } from "@x/git";
import { fileModeIn, setMode } from "../store/modes.js";

/**
 * The commit that a remote's branch was last seen to have. Git keeps no tracking ref for a URL or in a bare
 * clone, and a daemon that starts needs one to count its backlog at once. It is only ever a first guess.
 */
export class LastPushed {
  readonly #dir: string;
  readonly #path: string;

  constructor(commonDir: string, remote: string, ref: string) {
    this.#dir = commonDir;
    this.#path = join(
      commonDir,
      `push-daemon-pushed-${hash("sha256", `${redact(remote)} ${ref}`).slice(0, 16)}`,
    );
  }

  read(): string[] {
    try {
      return readFileSync(this.#path, "latin1").match(/^[\da-f]{40,64}$/m) ?? [];
    } catch {
      return [];
    }
  }

  write(commit: string | undefined): void {
    if (commit === this.read()[0]) return;
    try {
      writeFileSync(this.#path, `${commit ?? ""}\n`, { mode: 0o600 });
      setMode(this.#path, fileModeIn(this.#dir));
    } catch {
      // A full disk or a read-only repository must not fail a push.
    }
  }
}
