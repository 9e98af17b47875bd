import { createHash } from "node:crypto";
import type { HashName } from "../git/repository-info.js";
import type { Oid } from "./objects.js";

/** The objects of a pack, numbered in the order written. */
export interface PackContents {
  numbers: Map<Oid, number>;
  offsets: number[];
  checksums: number[];
}

const HEADER = Buffer.from("ff744f6300000002", "hex");
const LARGE_OFFSET = 2 ** 31;

/** A version 2 pack index, as gitformat-pack describes it. */
export function encodePackIndex(contents: PackContents, packHash: Buffer, hash: HashName): Buffer {
  const oids = [...contents.numbers.keys()].sort();
  const fanOut = Buffer.alloc(256 * 4);
  const names = Buffer.alloc(oids.length * packHash.length);
  const checksums = Buffer.alloc(oids.length * 4);
  const offsets = Buffer.alloc(oids.length * 4);
  const largeOffsets = Buffer.alloc(contents.offsets.filter((offset) => offset >= LARGE_OFFSET).length * 8);

  let large = 0;
  oids.forEach((oid, rank) => {
    const number = contents.numbers.get(oid) ?? 0;
    const offset = contents.offsets[number] ?? 0;
    names.write(oid, rank * packHash.length, "latin1");
    checksums.writeUInt32BE(contents.checksums[number] ?? 0, rank * 4);
    offsets.writeUInt32BE(offset < LARGE_OFFSET ? offset : LARGE_OFFSET + large, rank * 4);
    if (offset >= LARGE_OFFSET) largeOffsets.writeBigUInt64BE(BigInt(offset), large++ * 8);
  });
  for (let byte = 0, count = 0; byte < 256; byte++) {
    while (oids[count]?.charCodeAt(0) === byte) count++;
    fanOut.writeUInt32BE(count, byte * 4);
  }

  const parts = [HEADER, fanOut, names, checksums, offsets, largeOffsets, packHash];
  const trailer = parts.reduce((sum, part) => sum.update(part), createHash(hash)).digest();
  return Buffer.concat([...parts, trailer]);
}
