export { githubLayout } from "./layout.js";
export { githubNormaliser } from "./model/item.js";
