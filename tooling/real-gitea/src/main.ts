// Serves a new Gitea until Ctrl-C, for trying things by hand.
import { once } from "node:events";
import { startGitea } from "./server.js";

const gitea = await startGitea({ tls: process.argv.includes("--tls") });
console.log(JSON.stringify(gitea.api.access, null, 2));
await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
await gitea.close();
