// Changes which mirrors the configuration has.
export { addMirror, type Added, type AddOptions } from "./add/add.js";
export { needsSync, syncAdded } from "./add/first-sync.js";
export { addressFor } from "./add/locate.js";
export { removeMirror, type Removed, type RemoveOptions } from "./add/remove.js";
