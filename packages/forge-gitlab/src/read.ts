export { gitlabLayout } from "./layout.js";
