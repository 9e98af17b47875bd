// Plain JavaScript, so that no TypeScript loader counts towards the memory measured.
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { Ledger } from "@x/ledger";

const [method, dir] = process.argv.slice(2);

async function parseEverything() {
  const records = new Map();
  let rest = "";
  for await (const chunk of createReadStream(join(dir, "ledger.jsonl"), {
    encoding: "utf8",
    highWaterMark: 1 << 20,
  })) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      const record = JSON.parse(line);
      if (crc32(line.slice(18)) !== parseInt(record.crc, 16)) throw new Error("A line is damaged.");
      if (record.id) records.set(record.id, record);
    }
  }
}

const start = performance.now();
const ledger = await (method === "ledger" ? Ledger.open(dir) : parseEverything());
const ms = performance.now() - start;
await ledger?.close();
console.error(ms);
