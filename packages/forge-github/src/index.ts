export { GITHUB_API_URL, GitHubAccount, tokenFromGh, type GitHubAccountOptions } from "./account.js";
export { github, isKnownPublic, type GitHubOptions } from "./forge.js";
export { checkOwner, checkRepository } from "./names.js";
export { listRepositories } from "./owners.js";
export * from "./read.js";
