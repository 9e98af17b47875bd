import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startForgejo, startGitHub, startGitLab } from "@x/test-forge";
import { scratch } from "@x/test-kit";
import { describe, expect, it, onTestFinished } from "vitest";
import { run } from "./cli.js";

describe.each([
  ["github", startGitHub, []],
  ["gitlab", startGitLab, ["localhost"]],
  ["forgejo", startForgejo, ["localhost"]],
])("%s behind a demand for a client certificate", (forge, start, host) => {
  async function setUp() {
    const server = await start({ clientCertificate: "TLSv1.3" });
    onTestFinished(() => server.close());
    for (const name of ["acme/widgets", "other/tools"]) server.addProject(name).seed({ issues: 1 });
    const root = scratch();
    const env = { NODE_EXTRA_CA_CERTS: server.caFile, TOKEN: server.token, HOME: root };
    return { server, root, cli: (...args) => run(args, { env, cwd: server.scratchDir }) };
  }

  it("is mirrored with the flags, and names them without", async () => {
    const { server, root, cli } = await setUp();
    const args = [
      forge,
      ...host,
      "acme/widgets",
      join(root, "m"),
      "--api-url",
      server.apiUrl,
      "--token-env",
      "TOKEN",
    ];
    expect(await cli(...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/demands a client certificate.*--client-cert/s),
    });
    expect(await cli(...args, "--client-cert", "none.pem")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("none.pem"),
    });
    expect(await cli(...args, "--client-cert", "client.pem", "--client-key", "client.key")).toMatchObject({
      code: 0,
    });
  });

  it("is mirrored with the keys, which one entry does not lend to another", async () => {
    const { server, root, cli } = await setUp();
    const { clientCert, clientKey } = server.clientFiles;
    const entry = (name, dir) =>
      `[[mirror]]\n${forge} = "${name}"\ndir = "~/${dir}"\napi_url = "${server.apiUrl}"\ntoken_env = "TOKEN"\n${host.map((each) => `host = "${each}"\n`)}`;
    const config = join(root, "config.toml");
    writeFileSync(
      config,
      `${entry("other/tools", "b")}${entry("acme/*", "a")}client_cert = "${clientCert}"\nclient_key = "${clientKey}"`,
    );
    const { stdout } = await cli("sync", "--config", config);
    expect(stdout).toMatch(/acme\/widgets +complete/);
    expect(stdout).toMatch(/other\/tools +failed/);
  });
});
