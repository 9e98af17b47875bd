// Writes releases and their files, and uploads the attachments that texts link to.
import type { FoundRelease, LocalFile } from "@x/format";
import { placeholdersIn, placeholderFor, replaceFileLinks } from "../file-links.js";
import type { PlannedRelease } from "./releases.js";
import { attempt, noteRefusal, type Run } from "./run.js";

export class FileWriter {
  readonly #run: Run;
  /** By the attachment's name. Undefined for one that the forge refused. */
  readonly #addresses = new Map<string, string | undefined>();

  constructor(run: Run) {
    this.#run = run;
  }

  /** Gives a text the addresses of its attachments, which it uploads if need be. One that is refused keeps its old one. */
  async withAddresses(text: string): Promise<string> {
    const { plan, target } = this.#run;
    const [names, { uploads }] = [placeholdersIn(text), target];
    for (const name of names) {
      const file = plan.attachments.get(name);
      if (!file || !uploads || this.#addresses.has(name)) continue;
      // No forge tells the address of an upload a second time. One whose answer is lost stays unused, and nobody sees it.
      const write = { kind: "other", id: `upload ${name}`, send: () => uploads.add(file) } as const;
      this.#addresses.set(name, await attempt(this.#run, `The attachment ${name}`, write));
    }
    if (names.length === 0) return text;
    return replaceFileLinks(text, (name, address) =>
      address === placeholderFor(name)
        ? (this.#addresses.get(name) ?? plan.attachments.get(name)?.address)
        : undefined,
    );
  }

  async writeAttachmentReleases(): Promise<void> {
    const { plan, onEvent } = this.#run;
    for (const release of plan.attachmentReleases)
      await this.#writeRelease(release, ({ name }, address) => {
        const done = this.#addresses.set(name, address).size;
        onEvent?.({ type: "progress", phase: "files", done, total: plan.attachments.size, name });
      });
  }

  async writeReleases(): Promise<void> {
    const { plan, onEvent } = this.#run;
    for (const [at, release] of plan.releases.entries()) {
      await this.#writeRelease(release);
      onEvent?.({
        type: "progress",
        phase: "releases",
        done: at + 1,
        total: plan.releases.length,
        name: release.tag,
      });
    }
  }

  async #writeRelease(
    release: PlannedRelease,
    onFile?: (file: LocalFile, address: string | undefined) => void,
  ): Promise<void> {
    const run = this.#run;
    const { target, earlier } = run;
    const { tag, files } = release;
    const among = (all: readonly FoundRelease[]): FoundRelease | undefined =>
      all.find((each) => each.tag === tag);
    const addressIn = (found: FoundRelease | undefined, { name }: LocalFile): string | undefined =>
      found?.files.find((each) => each.name === name)?.url;
    const found = among(earlier.releases);
    if (found && !earlier.markers.read(found.body)) {
      noteRefusal(run, `The release ${tag}`, "the target has another release of that tag.");
      return;
    }
    const body = found ? "" : await this.withAddresses(release.body);
    const id =
      found?.id ??
      (await attempt(run, `The release ${tag}`, {
        kind: "other",
        id: `release ${tag}`,
        send: () => target.addRelease({ ...release, body }),
        look: async () =>
          among((await target.releases()).filter((each) => earlier.markers.read(each.body)))?.id,
        isMissing: true,
      }));
    if (id === undefined) return;
    for (const file of files) {
      // If the mirror has changed since the last run, an attachment may be in another of the releases by now.
      const holder = onFile ? earlier.releases.find((each) => addressIn(each, file)) : found;
      const address =
        addressIn(holder, file) ??
        (await attempt(run, `The file ${file.name} of the release ${tag}`, {
          kind: "other",
          id: `file ${id} ${file.name}`,
          send: (isRepeat) => target.addReleaseFile({ id, tag }, file, isRepeat),
          look: async () => addressIn(among(await target.releases()), file),
          isMissing: true,
        }));
      onFile?.(file, address);
    }
  }
}
