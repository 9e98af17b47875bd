import { expect, it } from "vitest";
import { checkHost, checkProject, GitLabAccount } from "../src/index.js";

const refused = expect.objectContaining({ code: "ERR_BAD_ARGUMENT" });

it("accepts a host in any letter case, with or without a port", () => {
  expect(["GitLab.com", "localhost:8443"].map(checkHost)).toEqual(["gitlab.com", "localhost:8443"]);
});

it.each(["", "-flag", "a b", "host:99999", "host\n.example"])("refuses the host %j", (host) => {
  expect(() => checkHost(host)).toThrow(refused);
});

it.each(["", "acme", "acme/../x", "acme//x", "-a/b", "acme/:id", "acme/x%2Fy"])(
  "refuses the project %j",
  (name) => {
    expect(() => checkProject(name)).toThrow(refused);
  },
);

it.each([
  [checkHost, "https://gitlab.com/", "gitlab.com"],
  [checkProject, "https://gitlab.com/acme/tools/widgets/-/issues/7", "acme/tools/widgets"],
  [checkProject, "git@gitlab.com:acme/widgets.git", "acme/widgets"],
  [checkProject, "/acme/widgets/", "acme/widgets"],
])("corrects what was pasted (%#)", (check, given, meant) => {
  expect(() => check(given)).toThrow(expect.objectContaining({ corrected: [meant] }));
});

it.each([{ apiUrl: "https://localhost/api/v4" }, { token: "t", glab: "/bin/glab" }])(
  "refuses %j",
  (options) => {
    expect(() => new GitLabAccount("localhost", options)).toThrow(refused);
  },
);
