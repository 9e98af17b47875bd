// What changes a forge. Only a restore loads this entry point, so no sync has the means to write.
export { projectPath, Writer, type WriterOptions } from "./writer.js";
export { WritableGit } from "./git.js";
