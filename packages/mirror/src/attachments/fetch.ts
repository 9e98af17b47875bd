import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import {
  ATTACHMENTS_DIRECTORY,
  MirrorError,
  readBytes,
  sha256Of,
  unlessDamaged,
  type SavedAttachment,
} from "@x/format";
import type { Store } from "../store/store.js";
import type { Upload } from "./uploads.js";

/** The forges' own limits are no higher, unless an administrator has raised them. */
const MAX_BYTES = 100 * 2 ** 20;
const UNKNOWN_TYPE = "application/octet-stream";

/** Other files get no extension, so that nothing runs a stranger's page or script because of its name. */
const TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
  [".mp4", "video/mp4"],
  [".mov", "video/quicktime"],
  [".webm", "video/webm"],
  [".pdf", "application/pdf"],
  [".zip", "application/zip"],
  [".gz", "application/gzip"],
  [".txt", "text/plain"],
  [".log", "text/plain"],
]);

/** The path of an upload's file, without its extension. */
export function stemOf({ id }: Upload): string {
  return `${ATTACHMENTS_DIRECTORY}/${sha256Of(id)}`;
}

function typeOf(told: string | undefined, link: string, bytes: number): string {
  const extension = extname(link).toLowerCase();
  if (told === "text/html" && !extension.startsWith(".htm"))
    throw new MirrorError(
      "ERR_BAD_RESPONSE",
      "The forge sent a web page, such as its login, in place of the file.",
    );
  if (told === "application/json" && bytes <= "null".length && extension !== ".json")
    throw new MirrorError("ERR_BAD_RESPONSE", "The forge sent an empty JSON value in place of the file.");
  const isTold = told !== undefined && told !== UNKNOWN_TYPE && /^[\w.+-]{1,60}\/[\w.+-]{1,100}$/.test(told);
  return isTold ? told : (TYPES.get(extension) ?? UNKNOWN_TYPE);
}

/** A file that a killed run saved and did not enter in the index. It has its name only once it is whole. */
export function findUnentered(dir: string, stem: string): SavedAttachment | undefined {
  for (const [extension, type] of [["", UNKNOWN_TYPE] as const, ...TYPES]) {
    const file = stem + extension;
    const bytes = existsSync(join(dir, file)) && unlessDamaged(() => readBytes(join(dir, file)));
    if (bytes) return { file, sha256: sha256Of(bytes), bytes: bytes.length, content_type: type };
  }
  return undefined;
}

/** Streams one upload into the mirror. */
export function fetchUpload(store: Store, upload: Upload, link: string): Promise<SavedAttachment> {
  return store.putStream(async (append) => {
    const hash = createHash("sha256");
    let bytes = 0;
    const { contentType } = await upload.download({
      maxBytes: MAX_BYTES,
      write(chunk) {
        append(chunk);
        hash.update(chunk);
        bytes += chunk.length;
      },
    });
    const type = typeOf(contentType, link, bytes);
    const [extension = ""] = [...TYPES].find(([, each]) => each === type) ?? [];
    return { file: stemOf(upload) + extension, sha256: hash.digest("hex"), bytes, content_type: type };
  });
}
