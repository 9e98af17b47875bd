export { ForgejoAccount, type ForgejoAccountOptions } from "./account.js";
export { forgejo } from "./forge.js";
export { forgejoLayout } from "./layout.js";
export { forgejoNormaliser } from "./model/item.js";
export { forgejoProvider } from "./provider.js";
export { listRepositories } from "./repository.js";
