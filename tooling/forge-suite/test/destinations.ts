import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSync } from "@x/mirror";
import { expect, it, onTestFinished } from "vitest";
import { setUp } from "./world.js";

export function destinations(adapter) {
  it.each([0o755, 0o777, 0o701, 0o740])("refuses a root of mode %o, untouched", async (mode) => {
    const { sync, dir, server } = await setUp(adapter);
    mkdirSync(dir);
    chmodSync(dir, mode);
    await expect(sync()).rejects.toMatchObject({
      code: "ERR_UNSAFE_DESTINATION",
      hint: `Run: chmod 700 ${dir}`,
    });
    expect([readdirSync(dir), server.log.total]).toEqual([[], 0]);
  });

  it("refuses a path through a symbolic link, and gives the real one", async () => {
    const { sync, scratch, dir } = await setUp(adapter);
    symlinkSync(scratch, join(scratch, "link"));
    await expect(sync({ into: join(scratch, "link/mirror") })).rejects.toMatchObject({ corrected: [dir] });
  });

  it("refuses a directory of unrelated files, but not one of dot-files", async () => {
    const { sync, dir, scratch, expectMirrored } = await setUp(adapter);
    mkdirSync(dir, { mode: 0o700 });
    writeFileSync(join(dir, ".stignore"), "");
    await expect(sync({ into: scratch })).rejects.toThrow(/holds other files, such as "mirror"/);
    expect(readdirSync(scratch)).toEqual(["mirror"]);
    await sync();
    expectMirrored();
  });

  it("refuses another project's mirror, untouched", async () => {
    const { sync, server, snapshot, manifest } = await setUp(adapter);
    await sync();
    const kept = [snapshot(/./), manifest()];
    server.addProject("acme/gadgets").seed({ issues: 3 });
    for (const name of ["acme/gadgets", "acme/mistyped"]) {
      await expect(sync({ name })).rejects.toMatchObject({ code: "ERR_OTHER_PROJECT" });
    }
    expect([snapshot(/./), manifest()]).toEqual(kept);
  });

  // A program with a login of its own, such as glab, takes no address from us.
  const withAddress = it.runIf(!adapter.keepsOwnToken);

  withAddress("asks nobody when the address of the mirror's server was forgotten", async () => {
    const { sync, server } = await setUp(adapter);
    await sync();
    const asked = [];
    const transport = (url) => Promise.reject(new Error(asked.push(url)));
    for (const name of ["acme/widgets", "acme/gadgets"]) {
      await expect(sync({ name, apiUrl: undefined, transport })).rejects.toMatchObject({
        code: "ERR_OTHER_PROJECT",
        apiUrl: server.apiUrl,
      });
    }
    expect(asked).toEqual([]);
  });

  withAddress(
    "names both addresses when it refuses a project of the same name on another server",
    async () => {
      const { sync, server, clock } = await setUp(adapter);
      await sync();
      const other = await adapter.start({ clock });
      onTestFinished(() => other.close());
      other.addProject("acme/first");
      other.addProject("acme/widgets").seed({ issues: 1 });
      const refusal = await sync({ apiUrl: other.apiUrl, token: other.token }).catch((error) => error);
      expect(refusal.code).toBe("ERR_OTHER_PROJECT");
      expect(refusal.message).toMatch(new RegExp(`on ${server.apiUrl}, not .* on ${other.apiUrl}`));
    },
  );

  it("lets a mistyped first run be corrected in the same directory", async () => {
    const { sync, expectMirrored, manifest, project } = await setUp(adapter);
    await expect(sync({ name: "acme/mistyped" })).rejects.toMatchObject({ code: "ERR_NO_ACCESS" });
    await sync();
    expectMirrored();
    expect(manifest().identity).toBe(project.identity);
  });

  it("refuses a newer schema", async () => {
    const { sync, dir, manifest } = await setUp(adapter);
    await sync();
    writeFileSync(join(dir, "manifest.json"), JSON.stringify({ schema_version: 2 }));
    await expect(sync()).rejects.toMatchObject({ code: "ERR_NEWER_SCHEMA" });
    expect(manifest()).toEqual({ schema_version: 2 });
  });

  it("ignores letter case in the name", async () => {
    const { sync, manifest, project } = await setUp(adapter);
    await sync();
    expect(await sync({ name: "ACME/Widgets" })).toMatchObject({ state: "complete", itemsChanged: 0 });
    expect(manifest().identity).toBe(project.identity);
  });

  it.each(["acme/widgets", "acme/gizmos"])("follows a rename, given %s", async (name) => {
    const { sync, project, expectMirrored } = await setUp(adapter);
    await sync();
    project.rename("acme/gizmos");
    const [issue] = project.openItems("issue");
    project.comment(issue, "After the rename");
    await sync({ name, reconcile: true });
    expectMirrored();
  });

  it("refuses a mirror that a live run holds", async () => {
    const { sync, dir, forge, expectMirrored } = await setUp(adapter);
    const holder = await openSync(dir, forge());
    await expect(sync()).rejects.toMatchObject({
      code: "ERR_MIRROR_LOCKED",
      message: expect.stringContaining(String(process.pid)),
    });
    await holder.close();
    await sync();
    expectMirrored();
  });
}
