import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startGitHub } from "@x/test-forge";
import { setEnv } from "@x/test-kit";
import { expect, onTestFinished, test } from "vitest";
import { publishMirror, setUp } from "./setup.js";

/** Any TLS server will do for a remote, since git gets no further than the handshake. */
async function failure(prepare, serverOptions) {
  const { dir, root, sync } = await setUp({ seed: { issues: 1 } });
  await sync();
  const server = await startGitHub(serverOptions);
  onTestFinished(() => server.close());
  const remote = prepare(server, root) ?? `${server.origin}/backup.git`;
  const { message, hint } = await publishMirror(dir, { remote, allowPrivate: true }).catch((error) => error);
  return `${message}\n${hint}`;
}

test("an untrusted certificate is named, with git's setting and no blame for the address", async () => {
  const said = await failure(() => undefined);
  expect(said).toMatch(/git does not trust the remote's certificate.*http\.sslCAInfo/s);
  expect(said).not.toContain("address");
});

test("so is a file of authorities that is missing", async () => {
  expect(await failure((_server, root) => setEnv("GIT_SSL_CAINFO", join(root, "none.pem")))).toMatch(
    /cannot read its file.*sslCAInfo/s,
  );
});

test("so is a client certificate that is missing", async () => {
  const prepare = ({ caFile }, root) => {
    setEnv("GIT_SSL_CAINFO", caFile);
    setEnv("GIT_SSL_CERT", join(root, "none.pem"));
  };
  expect(await failure(prepare)).toMatch(/cannot read its client certificate.*sslCert/s);
});

// Now and then git writes to the closed connection before it reads the refusal, and cannot tell the cause.
test("so is a demand for one", { retry: 5 }, async () => {
  // With TLS 1.3 the refusal comes after the handshake, and git sometimes sees only the closed connection.
  const clientCertificate = "TLSv1.2";
  expect(await failure(({ caFile }) => setEnv("GIT_SSL_CAINFO", caFile), { clientCertificate })).toMatch(
    /a client certificate.*http\.sslCert/s,
  );
});

test("so is a host key that ssh does not know", async () => {
  const prepare = (_server, root) => {
    writeFileSync(join(root, "ssh"), "#!/bin/sh\necho 'Host key verification failed.' >&2; exit 255\n", {
      mode: 0o700,
    });
    setEnv("GIT_SSH_COMMAND", join(root, "ssh"));
    return "git@127.0.0.1:backup.git";
  };
  expect(await failure(prepare)).toMatch(/host key.*known_hosts/s);
});
