import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { setUp } from "./forges.js";

it.each(["gitlab", "glab"])(
  "saves a private project's attachments through %s, and exits 0 past a lost one",
  async (way) => {
    const { sync, status, server, project, dir, read } = await setUp(way, {});
    project.options.private = true;
    const [link, lost] = [project.upload("trace.log", "A trace"), `/uploads/${"0".repeat(32)}/lost.png`];
    project.openIssue({ body: `[trace](${link}) ![lost](${lost})` });
    const { code, stderr } = await sync(["--attachments"]);
    expect([code, stderr]).toEqual([0, expect.stringContaining("1 linked file is not saved")]);
    expect(readFileSync(join(dir, read("attachments/index.json")[link].file), "utf8")).toBe("A trace");
    expect(server.log.matching("/uploads/").filter(({ headers }) => headers["private-token"])).toEqual([]);
    expect((await status("--deep")).stdout).toContain("attachments/index.json says why");
  },
);
