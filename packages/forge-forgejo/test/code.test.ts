import { code, releaseFiles, setUp } from "@x/forge-suite";
import { describe, expect, it } from "vitest";
import { adapter } from "./adapter.js";

describe("code", () => code(adapter));
describe("release files", () => releaseFiles(adapter));

it("only records a release's link to another site", async () => {
  const { server, project, sync, read, status } = await setUp(adapter, {});
  const link = `${server.origin.replace("127.0.0.1", "localhost")}/elsewhere/a.tar`;
  project.addReleaseFile(project.addRelease("v1"), "a.tar", "", { link });
  await sync({ releaseFiles: true });
  expect(Object.values(read("release-files/index.json"))).toEqual([{ tag: "v1", name: "a.tar", link }]);
  expect([server.log.matching(/elsewhere|attachments/), status().gaps]).toEqual([[], []]);
});
