/** The sample accounts that changes are made by, unless a test names others. */
export const people = {
  /** Owns the forge's token. */
  maintainer: "sample-maintainer",
  /** A second maintainer. */
  reviewer: "sample-reviewer",
  contributor: "sample-contributor",
  newcomer: "sample-newcomer",
} as const;

/** A stable id for any login or label. */
export function idOfName(name: string): number {
  let id = 7;
  for (let index = 0; index < name.length; index++) id = (id * 131 + name.charCodeAt(index)) % 89_999_993;
  return id + 1000;
}
