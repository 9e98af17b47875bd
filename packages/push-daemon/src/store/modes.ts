import { chmodSync, statSync } from "node:fs";

/** The mode for a new file in `dir`. Files take the permissions of their directory, so the umask has no say. */
export function fileModeIn(dir: string): number {
  return statSync(dir).mode & 0o666;
}

/** Like chmod, but it accepts the refusal of a mount with fixed modes, such as exFAT or a Windows share. */
export function setMode(path: string, mode: number): void {
  try {
    chmodSync(path, mode);
  } catch (error) {
    if (!["EPERM", "ENOTSUP", "ENOSYS"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}
