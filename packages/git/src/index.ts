export type { GitContext, GitOptions, GitResult, Setting } from "./environment.js";
export { startGit, type GitProcess } from "./process.js";
export { redact } from "./redact.js";
export { tryGit, tryGitSync, type GitLimits } from "./run.js";
export { trustProblemIn, type TrustProblem } from "./trust.js";
