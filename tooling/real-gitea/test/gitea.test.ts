// Every test shares one server, since starting one takes half a minute under emulation. They run in this order.
import { people } from "@x/test-forge";
import { afterAll, beforeAll, describe, it, vi } from "vitest";
import { addPeople, findGitea, startGitea } from "../src/index.js";
import { newUser, SCOPES } from "./cli.js";
import { code } from "./code.js";
import { comparison } from "./comparison.js";
import { mainJob } from "./main-job.js";
import { particulars } from "./particulars.js";
import { projectChanges } from "./project-changes.js";
import { restore } from "./restore.js";
import { restoreByApi } from "./restore-by-api.js";
import { buildOnGitea, PAGE_SIZE } from "./sample.js";
import { serverChanges } from "./server-changes.js";

const SKIPPED =
  "The tests against a real Gitea are skipped. To run them, put gitea on PATH or set REAL_GITEA.";

vi.setConfig({ testTimeout: 600_000, hookTimeout: 1_200_000 });

if (findGitea() === undefined) {
  // Vitest shows no console output of a file whose tests are all skipped.
  process.stderr.write(`${SKIPPED}\n`);
  it.skip(SKIPPED);
} else {
  const users = [];
  const real = {
    newUser(options) {
      const { url: apiUrl, access } = real.api;
      users.push(newUser({ token: real.token, apiUrl, caFile: access.caFile, ...options }));
      return users.at(-1);
    },
  };

  beforeAll(async () => {
    real.gitea = await startGitea({ settings: { api: { MAX_RESPONSE_ITEMS: PAGE_SIZE } } });
    real.api = real.gitea.api;
    await addPeople(real.api, ["acme", "other"]);
    real.token = await real.api.addToken(people.maintainer, SCOPES);
    real.sample = await buildOnGitea(real.api, "acme/widgets");
  });
  afterAll(async () => {
    for (const user of users) user.remove();
    await real.gitea?.close();
  });

  describe("the test forge answers as Gitea does", () => comparison(real));
  describe("a mirror of a real repository", () => mainJob(real));
  describe("the whole project", () => code(real));
  describe("what else an item has", () => particulars(real));
  describe("its importer", () => restore(real));
  describe("a restore through its API", () => restoreByApi(real));
  describe("when a repository changes", () => projectChanges(real));
  describe("when the server changes", () => serverChanges(real));
}
