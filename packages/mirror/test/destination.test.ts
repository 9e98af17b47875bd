import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { expect, it, onTestFinished, vi } from "vitest";
import { MemoryForge } from "./memory-forge.js";

// Mounting a FAT or SMB share takes privileges, so the two calls behave here as they do on one.
const mount = vi.hoisted(() => ({ mode: undefined }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return {
    ...fs,
    mkdirSync(path, options) {
      fs.mkdirSync(path, options);
      if (mount.mode) fs.chmodSync(path, mount.mode);
    },
    chmodSync(path, mode) {
      if (mount.refusesChmod) throw Object.assign(new Error("EPERM"), { code: "EPERM", syscall: "chmod" });
      if (!mount.mode) fs.chmodSync(path, mode);
    },
  };
});

function fixModes(mode, refusesChmod) {
  Object.assign(mount, { mode, refusesChmod });
  onTestFinished(() => void Object.assign(mount, { mode: undefined, refusesChmod: false }));
}

it.each([
  [0o755, false, "gives every directory mode 0755"],
  [0o777, true, "does not let this user set permissions"],
  [0o700, true, "does not let this user set permissions"],
])("refuses a mount with the fixed mode %o, and leaves nothing on it", async (mode, refusesChmod, cause) => {
  const forge = new MemoryForge(1);
  fixModes(mode, refusesChmod);
  await expect(forge.sync()).rejects.toThrow(cause);
  expect([existsSync(forge.dir), forge.requests]).toEqual([false, []]);
});

it("works on a mount that ignores modes, if its own is private", async () => {
  const forge = new MemoryForge(1);
  fixModes(0o770, false);
  await forge.sync();
  expect((await forge.sync()).state).toBe("complete");
});

it("works below a home directory that is a symbolic link, but through no link inside it", async () => {
  const root = scratch();
  mkdirSync(join(root, "disk/user"), { recursive: true });
  symlinkSync("disk", join(root, "home"));
  vi.stubEnv("HOME", join(root, "home/user"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const forge = new MemoryForge(1);
  forge.dir = join(root, "home/user/mirror");
  await forge.sync();
  expect(readdirSync(join(root, "disk/user/mirror"))).toContain("manifest.json");
  symlinkSync(root, join(root, "home/user/link"));
  forge.dir = join(root, "home/user/link/other");
  await expect(forge.sync()).rejects.toMatchObject({ code: "ERR_UNSAFE_DESTINATION" });
});
