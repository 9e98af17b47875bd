export { gitlabLayout } from "./layout.js";
export { gitlabNormaliser } from "./model/item.js";
