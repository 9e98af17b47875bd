export { GitLabAccount, type GitLabAccountOptions } from "./account.js";
export { gitlab } from "./forge.js";
export { listProjects } from "./namespaces.js";
export { checkGroup, checkHost, checkProject } from "./names.js";
export { gitlabProvider } from "./provider.js";
export * from "./read.js";
