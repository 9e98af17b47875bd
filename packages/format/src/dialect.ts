/** How a forge's Markdown and its short links differ from those of the others. */
export interface Dialect {
  /** What stands between a project's address and the number of "#12". Default: "/issues/". */
  issuePath?: string;
  /** The same for "!12", if the forge knows that form. */
  reviewPath?: string;
  /** "GH-12" means "#12". */
  knowsGhPrefix?: boolean;
  /** Groups have subgroups, and "name#12" is in a project of the same group. Otherwise a project is "owner/name". */
  hasSubgroups?: boolean;
  /** The start of the path under which an owner's pages show items that one of its projects holds. */
  ownerPath?: string;
  /** Fits a link to an upload that lacks its project's address, and captures what follows that address. */
  relativeUpload?: RegExp;
  /** Where a relative link such as "docs/a.md" starts, below the project. Default: at the item. */
  relativeTo?: string;
  /** "\(" and "\[" begin a formula, and are not only escaped brackets. */
  hasMathBrackets?: boolean;
  /** Markdown's escapes are taken out of a formula between dollars before it is rendered. */
  unescapesMath?: boolean;
}
