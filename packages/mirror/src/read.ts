// What a forge package needs to introduce itself, and all of `@x/format`. It loads none of the sync loop.
export * from "@x/format";
export { ALLOW_HTTP, checkHost, wrongName } from "./names.js";
export type * from "./provider.js";
