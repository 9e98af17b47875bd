import { httpsTransport } from "@x/forge-http";
import { setUp } from "@x/forge-suite";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

const UUID = "0a1b2c3d-0000-4000-8000-0123456789ab";
const assetOn = (host) => `https://${host}/user-attachments/assets/${UUID}`;
const image = () => ({ status: 200, headers: { "content-type": "image/png" }, body: Buffer.from("Image") });

/** A mirror whose API is the test forge. `web` answers for every other address, so no request leaves. */
async function mirrorOf(apiUrl, links, web = image) {
  const world = await setUp(adapter, {});
  const { server, project } = world;
  project.openIssue({ body: links.join("\n") });
  const loopback = httpsTransport({ ca: server.ca });
  const asked = [];
  async function transport(url, headers, ...rest) {
    if (url.href.startsWith(`${apiUrl}/`) || url.pathname.endsWith("/graphql"))
      return loopback(
        new URL(url.pathname.replace(/^\/api(\/v3)?/, "") + url.search, server.origin),
        headers,
        ...rest,
      );
    asked.push(`${url.origin}${headers.authorization ? " with the token" : ""}`);
    return web(url);
  }
  const sync = (attachments = true) => world.sync({ attachments, apiUrl, transport });
  /** The links that are not saved, if `status` shows a gap for them. */
  function gaps() {
    if (!world.status().gaps.some(({ path }) => path === "attachments")) return [];
    return Object.entries(world.read("attachments/index.json")).flatMap(([link, { file }]) =>
      file ? [] : link,
    );
  }
  await sync();
  return { project, asked, sync, gaps };
}

it.each([
  ["objects-origin.acme.ghe.com", true],
  ["objects-origin.other.ghe.com", false],
  ["objects-origin.acme.ghe.com.example", false],
])("on acme.ghe.com, follows a redirect to %s: %s", async (host, isFollowed) => {
  const link = assetOn("acme.ghe.com");
  const redirect = { status: 302, headers: { location: `https://${host}/a?sig=1` }, body: Buffer.alloc(0) };
  const { asked, gaps } = await mirrorOf("https://api.acme.ghe.com", [link], (url) =>
    url.host === host ? image() : redirect,
  );
  expect([asked.includes(`https://${host}`), gaps()]).toEqual([isFollowed, isFollowed ? [] : [link]]);
});

it.each([
  [
    "https://api.acme.ghe.com",
    [assetOn("github.com"), assetOn("other.ghe.com"), `https://images.acme.ghe.com/1/2-${UUID}.png`],
  ],
  [
    "https://git.example/api/v3",
    [assetOn("github.com"), `https://user-images.githubusercontent.com/1/2-${UUID}.png`],
  ],
  [
    "https://api.github.com",
    [assetOn("acme.ghe.com"), `https://secured-user-images.githubusercontent.com/1/2-${UUID}.png`],
  ],
])("with %s, shows an upload on another host as a gap, and does not ask for it", async (apiUrl, links) => {
  const { asked, gaps } = await mirrorOf(apiUrl, links);
  expect([asked, gaps()]).toEqual([[], links.toSorted()]);
});

it("fetches the other spellings of an address over HTTPS, once", async () => {
  const links = [assetOn("www.github.com"), assetOn("github.com").replace("https", "http")];
  const { asked, gaps } = await mirrorOf("https://api.github.com", links);
  expect([asked, gaps()]).toEqual([["https://github.com"], []]);
});

it("shows what is not saved also after a run without attachments", async () => {
  const { project, sync, gaps } = await mirrorOf("https://api.github.com", [assetOn("github.com")]);
  const link = "https://github.com/user-attachments/files/1/trace.log";
  project.openIssue({ body: link });
  await sync(false);
  expect(gaps()).toEqual([link]);
  await sync();
  expect(gaps()).toEqual([]);
});
