import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { issueCertificate } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { httpsTransport } from "../src/index.js";
import { PATH, setUp } from "./server.js";

async function demanding(clientCertificate = "TLSv1.3") {
  const { server, connect, client } = await setUp({ server: { clientCertificate } });
  const [cert, key] = Object.values(server.clientFiles).map((path) => readFileSync(path, "utf8"));
  let made = 0;
  function file(content, path = join(server.scratchDir, `${made++}.pem`)) {
    writeFileSync(path, content);
    return path;
  }
  const showing = (files) => connect({ transport: httpsTransport({ ca: server.ca, ...files }) });
  return { server, client, cert, key, file, showing };
}

describe.each(["TLSv1.2", "TLSv1.3"])("a server that demands a client certificate in %s", (version) => {
  it("is read with one", async () => {
    const { server, showing } = await demanding(version);
    expect((await showing(server.clientFiles).get(PATH)).status).toBe(200);
  });

  it("is said to, at once", async () => {
    const { client } = await demanding(version);
    await expect(client.get(PATH)).rejects.toMatchObject({
      message: expect.stringContaining("demands a client certificate"),
      hint: expect.stringContaining("--client-cert"),
    });
    expect(client.requests).toBe(1);
  });

  it("refuses a stranger's, and takes the one that replaces it in the same file", async () => {
    const { showing, file, cert, key } = await demanding(version);
    const stranger = (await issueCertificate()).client;
    const clientCert = file(stranger.cert + stranger.key);
    const client = showing({ clientCert });
    await expect(client.get(PATH)).rejects.toMatchObject({
      hint: expect.stringContaining("trusts its authority"),
    });
    file(cert + key, clientCert);
    expect((await client.get(PATH)).status).toBe(200);
  });
});

it.each([
  [400, "No required SSL certificate was sent"],
  [496, ""],
])("understands nginx's %i %s", async (status, title) => {
  const { server, client } = await setUp();
  server.inject({ status, body: `<html>\r\n<head><title>${status} ${title}</title></head>` });
  await expect(client.get(PATH)).rejects.toThrow("demands a client certificate");
});

it("understands nginx's refusal of the one that it was shown", async () => {
  const { server, showing } = await demanding();
  server.inject({ status: 400, body: "<html><head><title>400 The SSL certificate error</title></head>" });
  await expect(showing(server.clientFiles).get(PATH)).rejects.toThrow(
    "does not accept the client certificate",
  );
});

it("takes files as people save them", async () => {
  const { showing, file, cert, key } = await demanding();
  const fromWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  for (const files of [
    { clientCert: file(key + cert) },
    {
      clientCert: file(
        `Bag Attributes\n    friendlyName: me\n${cert}Key Attributes: <No Attributes>\n${key}`,
      ),
    },
    { clientCert: file(fromWindows(cert)), clientKey: file(fromWindows(key)) },
  ])
    expect((await showing(files).get(PATH)).status).toBe(200);
});

it("names what is wrong with a file before any request, and never shows a key", async () => {
  const { showing, file, cert, key } = await demanding();
  const clientCert = file(cert);
  const locked = (type) =>
    createPrivateKey(key).export({ type, format: "pem", cipher: "aes-128-cbc", passphrase: "word" });
  for (const [files, problem] of [
    [{ clientCert: `${clientCert}.gone` }, /\.gone cannot be read \(ENOENT\)/],
    [{ clientCert, clientKey: key }, /^The client key that was named cannot be read/],
    [{ clientCert: file(new X509Certificate(cert).raw) }, /is not a PEM file/],
    [{ clientCert }, /holds no private key/],
    [{ clientKey: file(key) }, /needs its certificate/],
    [{ clientCert: file(key), clientKey: clientCert }, /holds no certificate/],
    [{ clientCert, clientKey: file(locked("pkcs8")) }, /has a passphrase/],
    [{ clientCert, clientKey: file(locked("sec1")) }, /has a passphrase/],
    [{ clientCert, clientKey: file((await issueCertificate()).key) }, /does not belong to/],
  ])
    expect(() => showing(files)).toThrow(problem);
});
