import { LedgerVersionError } from "../errors.js";
import { parseLine } from "./line.js";

const FORMAT = "request-ledger";
const VERSION = 1;

export const HEADER_BODY = `"format":"${FORMAT}","version":${VERSION}}`;

/** Whether a line is the header. Throws if it is that of another version. */
export function isHeader(path: string, bytes: Buffer, start: number, end: number): boolean {
  const line = parseLine(bytes, start, end);
  if (line?.format !== FORMAT) return false;
  if (line.version === VERSION) return true;
  throw new LedgerVersionError(
    `${path} has format version ${Number(line.version)}, and this release reads version ${VERSION}.`,
    { hint: "Upgrade @x/ledger." },
  );
}
