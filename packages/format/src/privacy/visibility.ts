// A destination that was chosen for a public project is probably public itself. So each remembers how visible the
// project was when it last got something, and gets nothing more once the project is less visible than that.
//
//   nothing given ──give──▶ open ──the project narrows──▶ stopped ──now-private──▶ open
import { isRecord } from "../json.js";
import type { Manifest } from "../manifest.js";
import { loose } from "../loose.js";
import type { Audience } from "./rule.js";

/** A project that is partly public keeps its issues, its reviews or its code for its members. */
export type Visibility = "public" | "unknown" | "partly-public" | "private";

/** Unknown visibility counts as public. */
const WIDTH: Record<Visibility, number> = { public: 2, unknown: 2, "partly-public": 1, private: 0 };

/** All that a mirror tells of who can see its project. */
export interface Exposure {
  visibility: Visibility;
  /** It is known to have been public before. */
  wasPublic: boolean;
  /** If a login has stored something since the visibility was checked: the time of that check, or "never". */
  uncheckedSince: string | undefined;
  /** Undefined if the manifest does not say whether a login has ever been used. */
  usedLogin: boolean | undefined;
}

/** The state of a destination that has been given something. It is stored as it is. */
export interface Clearance {
  visibility: Visibility;
  stopped: boolean;
  /** It was stopped once, so the project has not always been private. */
  was_stopped?: boolean;
}

/** What a forge's JSON for a project, or for a review with its base repository, says. */
export function visibilityIn(file: unknown): "public" | "private" | undefined {
  const value = loose.record(file);
  const { visibility, private: isPrivate } = { ...value, ...loose.record(loose.record(value.base).repo) };
  if (isPrivate === true) return "private";
  if (typeof visibility === "string") return visibility === "public" ? "public" : "private";
  return isPrivate === false ? "public" : undefined;
}

/** `project` is the content of the project's own file. `usedLogin` is for a caller who knows more than the manifest. */
export function exposureOf(
  manifest: Manifest,
  project: unknown,
  usedLogin = manifest.authenticated,
): Exposure {
  const stated = visibilityIn(project);
  // A project that was read without a login is public, at least on its own network.
  const noted = manifest.visibility ?? (usedLogin === false ? "public" : stated) ?? "unknown";
  return {
    visibility: noted === "private" && stated === "public" ? "partly-public" : noted,
    wasPublic: manifest.was_public === true,
    uncheckedSince: manifest.visibility_unconfirmed ? (manifest.visibility_at ?? "never") : undefined,
    usedLogin,
  };
}

export function parseClearance(value: unknown): Clearance | undefined {
  if (!isRecord(value) || !Object.hasOwn(WIDTH, loose.text(value.visibility))) return undefined;
  const clearance = { visibility: value.visibility as Visibility, stopped: value.stopped === true };
  return value.was_stopped === true ? { ...clearance, was_stopped: true } : clearance;
}

/** People give out to a new directory each time and upload that, so a new one may be bound for where the last one went. */
export function assumedClearance({ wasPublic }: Exposure): Clearance | undefined {
  return wasPublic ? { visibility: "public", stopped: false } : undefined;
}

/** Stops a destination if the project has narrowed, or starts it again. Nothing else ends a stop. */
export function reviewClearance(
  before: Clearance | undefined,
  { visibility }: Exposure,
  nowPrivate: boolean,
): Clearance | undefined {
  if (!before || (!before.stopped && WIDTH[visibility] >= WIDTH[before.visibility])) return before;
  if (!nowPrivate) return { ...before, stopped: true };
  return { visibility: visibility === "unknown" ? "private" : visibility, stopped: false, was_stopped: true };
}

/** The state once a destination has been given what the mirror holds now. */
export function afterGiving(before: Clearance | undefined, { visibility }: Exposure): Clearance {
  if (before && (before.stopped || visibility === "unknown")) return before;
  return { ...before, visibility, stopped: false };
}

/** Whether a destination must wait for a sync to confirm that the project has not narrowed. */
export function needsConfirmation(clearance: Clearance | undefined): boolean {
  return clearance !== undefined && clearance.visibility !== "private";
}

export function wasEverStopped(clearance: Clearance | undefined): boolean {
  return clearance?.stopped === true || clearance?.was_stopped === true;
}

/** Call it with the clearance that `reviewClearance` gave. */
export function audienceOf(
  exposure: Exposure,
  clearance: Clearance | undefined,
  everything: boolean,
): Audience {
  const wasWider = exposure.wasPublic || wasEverStopped(clearance);
  const isAlwaysPrivate = exposure.visibility === "private" && !wasWider;
  // A mirror that no login has fetched holds nothing that only a login can see.
  return { everything, seesRestricted: isAlwaysPrivate || exposure.usedLogin === false };
}
