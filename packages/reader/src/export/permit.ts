// What one directory may get of each mirror. The export's record keeps its state, since an export never writes to a mirror.
import type { Mirror } from "@x/briefing";
import {
  afterGiving,
  assumedClearance,
  audienceOf,
  needsConfirmation,
  parseClearance,
  parseJson,
  readExposure,
  readRule,
  reviewClearance,
  unlessDamaged,
  field,
  textField,
  type Clearance,
  type Exposure,
  type Rule,
} from "@x/format";
import { ReaderError } from "../errors.js";

export interface PrivacyOptions {
  /** The directory is private, and should lose nothing. */
  everything?: boolean;
  /** Export a project that has turned private. The directory remembers it. */
  nowPrivate?: boolean;
}

export interface Permit {
  rule: Rule;
  /** What changed after this time has to wait, since the project may have turned private then. */
  confirmedAtMs: number;
}

function projectOf({ manifest: { provider, identity, project } }: Mirror): string {
  return `${provider} ${project ? `${project.id} ${Date.parse(project.created_at)}` : identity.toLowerCase()}`;
}

function confirmedAtMs({ uncheckedSince }: Exposure, clearance: Clearance | undefined): number {
  if (uncheckedSince === undefined) return Infinity;
  // No login has ever checked the project. If it was public, its turning private may be why a login is used now.
  return Date.parse(uncheckedSince) || (clearance ? -Infinity : Infinity);
}

export class Permits {
  readonly #clearances = new Map<string, Clearance>();

  /** `notes` are those of the export's record. */
  constructor(notes: readonly string[]) {
    for (const note of notes) {
      const value = unlessDamaged(() => parseJson(Buffer.from(note), "A note"));
      const clearance = parseClearance(field(value, "clearance"));
      if (clearance) this.#clearances.set(textField(value, "project") ?? "", clearance);
    }
  }

  get notes(): string[] {
    return [...this.#clearances].map(([project, clearance]) => JSON.stringify({ project, clearance }));
  }

  /** Gives an error, and throws none, if the project has turned private. */
  ask(mirror: Mirror, { everything = false, nowPrivate = false }: PrivacyOptions): Permit | ReaderError {
    const { dir, manifest, normaliser } = mirror;
    const exposure = readExposure(dir, manifest, normaliser.layout);
    const clearance = reviewClearance(
      this.#clearances.get(projectOf(mirror)) ?? assumedClearance(exposure),
      exposure,
      nowPrivate,
    );
    if (clearance?.stopped && !everything) {
      return new ReaderError(
        "ERR_NOT_PUBLIC",
        `${manifest.identity} was not exported: it was public, but has turned private.`,
        "If everyone who will get the export may see private data, add --allow-private --now-private.",
      );
    }
    const next = afterGiving(clearance, exposure);
    if (!next.stopped && next.visibility !== "unknown") this.#clearances.set(projectOf(mirror), next);
    const mustWait = needsConfirmation(next) && !everything && !nowPrivate;
    return {
      rule: readRule(dir, manifest, normaliser.layout, audienceOf(exposure, clearance, everything)),
      confirmedAtMs: mustWait ? confirmedAtMs(exposure, clearance) : Infinity,
    };
  }
}
