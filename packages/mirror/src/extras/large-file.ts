// Streams a file that may take longer than one run. What has arrived waits in the state directory for the next.
import {
  appendFileSync,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readdirSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import {
  codeOf,
  field,
  MirrorError,
  sha256Of,
  sha256OfFile,
  STATE_DIRECTORY,
  unlessMissing,
  type SavedFile,
} from "@x/format";
import { isThrottle, mayPass } from "../attachments/save.js";
import type { UploadSink } from "../attachments/uploads.js";
import { endsRun } from "../parts.js";
import { pauseForUpload } from "../plan/due.js";
import { makeDirectory } from "../store/permissions.js";
import type { Store } from "../store/store.js";
import { writeError } from "../store/write-error.js";
import type { Context } from "../sync/context.js";

/** For a file whose size the forge does not tell. */
const MAX_BYTES = 10 * 2 ** 30;
/** After this many timeouts or 5xx in a row, the host is down and the rest waits for the next run. */
const OUTAGE_STREAK = 5;
const APPEND = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NOFOLLOW;

export interface LargeFile {
  /** Where it belongs, relative to the mirror. */
  file: string;
  /** What the forge says of it, where it does. */
  bytes: number | null;
  sha256: string | null;
  download(sink: UploadSink): Promise<unknown>;
}

function check(
  { bytes: listed, sha256: digest }: LargeFile,
  { bytes, sha256 }: SavedFile,
  answer: unknown,
): void {
  // With nothing to check it by, a login page would pass for the file.
  const isPage = listed === null && field(answer, "contentType") === "text/html";
  const fault = isPage
    ? "a web page, such as its login"
    : bytes !== (listed ?? bytes)
      ? `${bytes} bytes, where it lists ${listed ?? 0}`
      : sha256 !== (digest ?? sha256)
        ? "a file with another SHA-256 than it lists"
        : undefined;
  if (fault) throw new MirrorError("ERR_BAD_RESPONSE", `The forge sent ${fault}.`);
}

async function fetchInto(store: Store, partial: string, wanted: LargeFile): Promise<SavedFile> {
  const onDisk = <T>(write: () => T): T => {
    try {
      return write();
    } catch (error) {
      throw writeError(store.dir, partial, error);
    }
  };
  const fd = onDisk(() => openSync(partial, APPEND, store.modes.file));
  try {
    fchmodSync(fd, store.modes.file);
    const offset = fstatSync(fd).size;
    const sink: UploadSink = {
      maxBytes: wanted.bytes ?? MAX_BYTES,
      write: (chunk) => onDisk(() => appendFileSync(fd, chunk)),
      resume: { offset, restart: () => ftruncateSync(fd) },
    };
    const answer = offset === wanted.bytes ? undefined : await wanted.download(sink);
    const saved = { file: wanted.file, bytes: fstatSync(fd).size, sha256: sha256OfFile(partial) };
    check(wanted, saved, /\.html?$/i.test(wanted.file) ? undefined : answer);
    await store.takeIn(partial, wanted.file);
    return saved;
  } finally {
    closeSync(fd);
  }
}

/** Fetches the files of one kind, one after the other. It keeps to the pauses of those that failed before. */
export class LargeFiles {
  readonly #context: Context;
  readonly #directory: string;
  readonly #thorough: boolean;
  #streak = 0;

  constructor(context: Context, kind: string, thorough: boolean) {
    this.#context = context;
    this.#directory = join(context.store.dir, STATE_DIRECTORY, `partial-${kind}`);
    this.#thorough = thorough;
  }

  /** Gives those of the missing files that are due, the ones that failed least first. It drops the beginnings of all others. */
  select<T extends Pick<LargeFile, "file">>(missing: readonly T[]): T[] {
    const { due } = this.#context;
    const names = new Set(missing.map(({ file }) => sha256Of(file)));
    for (const name of unlessMissing(() => readdirSync(this.#directory)) ?? [])
      if (!names.has(name)) rmSync(join(this.#directory, name));
    const triesOf = ({ file }: T): number => due.find("upload", file)?.tries ?? 0;
    return missing
      .filter(({ file }) => this.#thorough || !due.isWaiting("upload", file))
      .sort((a, b) => triesOf(a) - triesOf(b));
  }

  /** Whether the next download would fare no better. */
  get isStopped(): boolean {
    return this.#streak >= OUTAGE_STREAK;
  }

  async fetch(wanted: LargeFile): Promise<SavedFile | Error> {
    const { store, due, signal } = this.#context;
    const partial = join(this.#directory, sha256Of(wanted.file));
    try {
      makeDirectory(this.#directory, store.modes.directory);
      const saved = await fetchInto(store, partial, wanted);
      due.remove("upload", wanted.file);
      this.#streak = 0;
      return saved;
    } catch (error) {
      signal.throwIfAborted();
      // A full disk needs the room, and any answer that is wrong may mean that the beginning is too.
      if (!mayPass(error) || codeOf(error) === "ERR_WRITE") rmSync(partial, { force: true });
      due.noteFailure("upload", wanted.file, (tries) =>
        pauseForUpload(tries, !mayPass(error) && codeOf(error) !== "ERR_BAD_RESPONSE"),
      );
      this.#streak =
        endsRun(error) || isThrottle(error) ? OUTAGE_STREAK : mayPass(error) ? this.#streak + 1 : 0;
      return error as Error;
    }
  }
}
