import { httpsTransport } from "@x/forge-http";
import { setUp, uploadMatrix } from "@x/forge-suite";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

const UUID = "0a1b2c3d-0000-4000-8000-0123456789ab";
const ASSET = `https://github.com/user-attachments/assets/${UUID}`;
const STORAGE = "https://github-production-user-asset-6210df.s3.amazonaws.com/1/2.png?X-Amz-Signature=signed";

const reply = (status, headers = {}, body = "") => ({ status, headers, body: Buffer.from(body) });
const image = () => reply(200, { "content-type": "image/png" }, "Image");

/** Syncs an issue with these links. The API is the test forge, and `web` answers for every other host. */
async function save(links, web, { isPrivate = false, apiUrl = "https://api.github.com" } = {}) {
  const { sync, server, project, read, everything } = await setUp(adapter, {});
  project.options.private = isPrivate;
  project.comment(project.openIssue({ body: links[0] }), links.slice(1).join("\n") || "None");
  const loopback = httpsTransport({ ca: server.ca });
  const asked = [];
  const transport = async (url, headers, ...rest) => {
    if (url.href.startsWith(`${apiUrl}/`) || url.pathname.endsWith("/graphql"))
      return loopback(
        new URL(url.pathname.replace(/^\/api(\/v3)?/, "") + url.search, server.origin),
        headers,
        ...rest,
      );
    asked.push(`${url.host}${headers.authorization ? " with the token" : ""}`);
    return web(url, headers);
  };
  expect((await sync({ attachments: true, apiUrl, transport })).state).toBe("complete");
  const index = read("attachments/index.json");
  return { asked, index, everything, saved: links.filter((link) => index[link]?.file) };
}

it("saves every form of upload address, and asks for no other", async () => {
  const uploads = [
    ASSET,
    "https://github.com/user-attachments/files/12/trace.log",
    `https://github.com/acme/former/assets/34/${UUID}`,
    "https://github.com/acme/widgets/files/56/a.b.zip",
    `https://user-images.githubusercontent.com/78/90-${UUID}.png`,
    `https://cloud.githubusercontent.com/assets/78/90/${UUID}.gif`,
  ];
  const others = [
    "https://github.com/acme/widgets/pull/3/files",
    "https://github.com/acme/widgets/files/56/..%2F..%2Fsettings",
    `https://github.com.example/user-attachments/assets/${UUID}`,
    `https://github.com@elsewhere.example/user-attachments/assets/${UUID}`,
    `https://github.com:8443/user-attachments/assets/${UUID}`,
    "https://raw.githubusercontent.com/acme/widgets/main/a.png",
  ];
  const { saved, index, asked } = await save([...uploads, ...others], image);
  expect([saved, Object.keys(index).length, asked.length]).toEqual([uploads, 6, 6]);
  expect(asked.join()).not.toContain("token");
});

it("uses the token for a private repository, keeps it from storage, and stores no signed address", async () => {
  const web = (url, { authorization }) => {
    if (url.host !== "github.com") return image();
    return authorization ? reply(302, { location: STORAGE }) : reply(404);
  };
  const { saved, asked, everything } = await save([ASSET], web, { isPrivate: true });
  expect(saved).toEqual([ASSET]);
  expect(asked).toEqual(["github.com", "github.com with the token", new URL(STORAGE).host]);
  expect(everything()).not.toContain("Signature");
});

it.each([
  ["in a public repository", ASSET, false],
  ["that names another repository", "https://github.com/acme/secret/files/1/plan.txt", true],
])("opens no upload with the token for a link %s", async (_name, link, isPrivate) => {
  const { index, asked } = await save([link], () => reply(404), { isPrivate });
  expect([index[link], asked]).toEqual([{ unavailable: expect.stringContaining("404") }, ["github.com"]]);
});

it.each([
  "https://other.s3.amazonaws.com/a",
  "http://objects.githubusercontent.com/a",
  "https://github.com/login",
])("follows no redirect to %s", async (location) => {
  const { saved, asked } = await save([ASSET], () => reply(302, { location }));
  expect([saved, asked]).toEqual([[], ["github.com"]]);
});

it("calls a pasted signed address unavailable, and leaves its signature out of the index", async () => {
  const link = `https://private-user-images.githubusercontent.com/1/2-${UUID}.png`;
  const { index, asked } = await save([`${link}?jwt=signed`], image);
  expect([index, asked]).toEqual([{ [link]: { unavailable: expect.any(String) } }, []]);
});

it("takes an Enterprise Server's own addresses, and not github.com's", async () => {
  const own = [
    `https://git.example/user-attachments/assets/${UUID}`,
    `https://git.example/storage/user/1/files/${UUID}`,
    `https://media.git.example/user/1/files/${UUID}`,
  ];
  const { saved, asked } = await save([...own, ASSET], image, { apiUrl: "https://git.example/api/v3" });
  expect([saved, asked.length]).toEqual([own, 3]);
});

uploadMatrix(adapter, ({ server }, _item, name, content) => {
  const path = `/user-attachments/files/12/${name}`;
  server.inject({
    match: path,
    status: 200,
    headers: { "content-type": "image/png" },
    body: content,
    times: Infinity,
  });
  return server.origin + path;
});
