export { GiteaApi, request } from "./api.js";
export { findGitea } from "./program.js";
export { addPeople, addProject, GiteaProject } from "./project.js";
export { startGitea } from "./server.js";
