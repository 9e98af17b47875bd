import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { rolldown } from "rolldown";
import { expect, it } from "vitest";

const bundle = await rolldown({
  input: fileURLToPath(new URL("../src/index.ts", import.meta.url)),
  platform: "browser",
});
const [{ code, imports }] = (await bundle.generate({ format: "iife", name: "backoff" })).output;
await bundle.close();

it("bundles for a browser, and runs with only a browser's globals", async () => {
  expect(imports).toEqual([]);
  const globals = {
    setTimeout: (...args) => Number(setTimeout(...args)),
    clearTimeout,
    performance,
    AbortSignal,
  };
  const program = `backoff.retry((attempt) => {
    if (attempt < 3) throw new TypeError("Failed to fetch");
    return attempt;
  }, options)`;
  for (const options of [{ base: 0 }, { base: 1, unref: true }]) {
    expect(await runInNewContext(`${code};${program}`, { ...globals, options })).toBe(3);
  }
  const refused = runInNewContext(`${code};${program}`, { ...globals, options: { retries: 1 } });
  await expect(refused).rejects.toThrow('"retries"');
});

it.each([
  [{ base: 50 }, "1 2 "],
  [{ base: 3_600_000, unref: true }, "1 "],
])("with %o, a process that has nothing else to do makes the attempts %s", (options, attempts) => {
  const input = `${code};backoff.retry((attempt) => {
    process.stdout.write(attempt + " ");
    if (attempt < 2) throw new Error("busy");
  }, ${JSON.stringify(options)})`;
  expect(spawnSync(process.execPath, { input, encoding: "utf8", timeout: 30_000 })).toMatchObject({
    status: 0,
    stdout: attempts,
  });
});
