// Publishes one mirror, and records the run. It loads no TOML code.
export type { PublishReport, Snapshot } from "@x/publish";
export { publishMirror, type PublishOptions } from "./runs/publish.js";
