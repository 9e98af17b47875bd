import { readFileSync } from "node:fs";
import { join } from "node:path";
import { httpsTransport } from "@x/forge-http";
import { setUp, uploadMatrix } from "@x/forge-suite";
import { startGitLab } from "@x/test-forge";
import { expect, it, onTestFinished } from "vitest";
import { adapter } from "./adapter.js";

async function privateProject() {
  const world = await setUp(adapter, {});
  world.project.options.private = true;
  const entry = (link) => world.read("attachments/index.json")[link];
  const content = (link) => readFileSync(join(world.dir, entry(link).file), "utf8");
  return { ...world, entry, content, save: (options) => world.sync({ attachments: true, ...options }) };
}

it("saves the uploads of bodies, code comments, closed items and releases, each once", async () => {
  const { project, server, save, content } = await privateProject();
  const links = ["a.png", "b.log", "größe.zip", "d.txt"].map((name) => project.upload(name, name));
  const others = [project.webUrl + links[0], `https://gitlab.example/-/project/${project.id}${links[0]}`];
  project.openIssue({ body: `![a](${links[0]}) ${others.join(" ")}` });
  project.reviewComment(project.openReview(), `[log](${links[1]})`);
  project.at(project.now() - 1e9, () => project.close(project.openIssue({ body: `[zip](${links[2]})` })));
  project.addRelease("v1", { body: `[notes](${links[3]})` });
  await save();
  expect([...links, ...others].map(content)).toEqual([
    "a.png",
    "b.log",
    "größe.zip",
    "d.txt",
    "a.png",
    "a.png",
  ]);
  expect(server.log.matching("/uploads/")).toHaveLength(4);
  await save();
  expect(server.log.total).toBe(7);
});

it("keeps a saved file under its old address after a rename", async () => {
  const { project, save, content } = await privateProject();
  const link = project.webUrl + project.upload("a.log", "Saved");
  project.openIssue({ body: link });
  await save();
  project.rename("acme/gizmos");
  project.uploads.clear();
  await save();
  expect(content(link)).toBe("Saved");
});

it("gets images from a server before 17.4, and calls the rest unavailable", async () => {
  const { project, server, save, entry, content } = await privateProject();
  const [image, log] = [project.upload("a.png", "Image"), project.upload("b.log", "Log")];
  project.openIssue({ body: `${image} ${log}` });
  server.inject({ match: /api\/v4.*uploads/, status: 404, times: Infinity });
  await save();
  expect([content(image), entry(log)]).toEqual(["Image", { unavailable: expect.stringContaining("404") }]);
  expect(server.log.matching("sign_in")).toEqual([]);
});

it("opens no other project's private upload with the token, and asks for no other address", async () => {
  const { project, server, save, read } = await privateProject();
  const other = server.addProject("acme/secret", { private: true });
  const foreign = other.webUrl + other.upload("plan.txt", "Secret");
  const secret = "a".repeat(32);
  const strays = [
    `//elsewhere.example/uploads/${secret}/a`,
    `/uploads/${secret}/..%2F..%2Fvariables`,
    "/uploads/a/b",
  ];
  project.openIssue({ body: [foreign, ...strays].join(" ") });
  await save();
  expect(read("attachments/index.json")).toEqual({ [foreign]: { unavailable: expect.any(String) } });
  const withToken = server.log.matching("/uploads/").filter(({ headers }) => headers.authorization);
  expect(withToken.map(({ path }) => path)).toEqual([
    expect.stringContaining(`/projects/${project.id}/uploads/`),
  ]);
});

it("follows no redirect to storage that it does not know, and stores no signed address", async () => {
  const { project, server, save, entry, everything } = await privateProject();
  const storage = await startGitLab();
  onTestFinished(() => storage.close());
  const link = project.upload("a.log", "Log");
  project.openIssue({ body: link });
  const location = `${storage.origin}/bucket/a.log?X-Amz-Signature=signed`;
  server.inject({ match: "/uploads/", status: 302, headers: { location }, times: Infinity });
  await save();
  expect([entry(link), storage.log.total]).toEqual([
    { unavailable: expect.stringContaining(storage.host) },
    0,
  ]);
  expect(everything()).not.toContain("Signature");
});

it("follows gitlab.com to its own bucket alone, without the token", async () => {
  const { project, server, save, entry, content } = await privateProject();
  const [good, bad] = ["good", "bad"].map((name) => project.upload(name, ""));
  project.openIssue({ body: `${good} ${bad}` });
  const loopback = httpsTransport({ ca: server.ca });
  const stored = [];
  const transport = async (url, headers) => {
    if (url.host !== "gitlab.com") {
      stored.push([url.pathname, headers.authorization]);
      return { status: 200, headers: {}, body: Buffer.from("Stored") };
    }
    if (!url.pathname.includes("/uploads/"))
      return loopback(new URL(url.pathname + url.search, server.origin), headers);
    const bucket = url.pathname.endsWith("good") ? "gitlab-gprd-uploads" : "other";
    return {
      status: 302,
      headers: { location: `https://storage.googleapis.com/${bucket}/x?s=1` },
      body: Buffer.alloc(0),
    };
  };
  await save({ apiUrl: "https://gitlab.com/api/v4", transport });
  expect([content(good), entry(bad).file]).toEqual(["Stored", undefined]);
  expect(stored).toEqual([["/gitlab-gprd-uploads/x", undefined]]);
});

it("refuses a file over 100 MiB by its stated length", async () => {
  const { project, server, save, entry } = await privateProject();
  const link = project.upload("huge.zip", "Start");
  project.openIssue({ body: link });
  server.inject({ match: "/uploads/", headers: { "content-length": String(101 * 2 ** 20) } });
  expect((await save()).state).toBe("complete");
  expect(entry(link).unavailable).toContain("100 MiB");
});

uploadMatrix(adapter, ({ project }, _item, name, content) => project.upload(name, content));
