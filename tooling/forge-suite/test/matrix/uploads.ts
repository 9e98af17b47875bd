// An upload is a file and no JSON, and has an index of its own, so its route meets the wrong answers here.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { httpsTransport } from "@x/forge-http";
import { HOUR } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "../world.js";
import { FAULTS } from "./faults.js";

const ROUTE = /attachments\/|\/uploads\//;

/** `upload(world, item, name, content)` puts a file on the forge and gives its address. */
export function uploadMatrix(adapter, upload) {
  it.each(FAULTS.filter(({ appliesTo }) => !appliesTo))(
    "an upload under $name is a gap until the server has recovered",
    async ({ name, served }) => {
      const world = await setUp(adapter, {});
      const { server, project, sync, status, read, dir } = world;
      const type = name.startsWith("<html>") ? "text/html" : "application/json";
      const headers = served.status && { "content-type": type };
      const fault = server.inject({ ...served, headers, match: ROUTE, times: Infinity });
      const item = project.openIssue();
      const link = upload(world, item, "shot.png", "The real picture");
      project.comment(item, `![shot](${link})`);

      const [patient, impatient] = [undefined, 2].map((timeoutMs) =>
        httpsTransport({ ca: server.ca, timeoutMs }),
      );
      const transport = (url, ...rest) =>
        (served.network === "hang" && ROUTE.test(url.pathname) ? impatient : patient)(url, ...rest);
      for (const afterMs of [0, HOUR, 23 * HOUR]) await sync({ attachments: true, afterMs, transport });
      expect(status()).toMatchObject({ state: "complete", gaps: [{ path: "attachments" }] });
      expect(read("attachments/index.json")[link]).toEqual({ unavailable: expect.any(String) });

      fault.remove();
      await sync({ attachments: true, afterMs: 23 * HOUR });
      expect(readFileSync(join(dir, read("attachments/index.json")[link].file), "utf8")).toBe(
        "The real picture",
      );
      expect(status().gaps).toEqual([]);
    },
  );
}
