export { githubLayout } from "./layout.js";
