import { expect, it } from "vitest";
import { forgejoProvider } from "../src/index.js";

it("calls no mirror public that was fetched over plain HTTP, where anybody on the way could have answered", () => {
  const [secure, plain] = ["https", "http"].map((scheme) => `${scheme}://codeberg.org/api/v1`);
  const manifests = [{ api_url: secure }, { api_url: plain }, { api_url: secure, former_api_url: plain }];
  expect(manifests.map((each) => forgejoProvider.isPublic({ authenticated: false, ...each }))).toEqual([
    true,
    false,
    false,
  ]);
});
