export { GitHubAccount, tokenFromGh, type GitHubAccountOptions } from "./account.js";
export { github, type GitHubOptions } from "./forge.js";
export { checkOwner, checkRepository } from "./names.js";
export { listRepositories } from "./owners.js";
export { GITHUB_API_URL } from "./names.js";
export { githubProvider, isKnownPublic } from "./provider.js";
export * from "./read.js";
