// Chooses the refs that a target gets. No made-up commit takes the name of a real branch or tag, so the real ones can
// always be pushed later.
import { findCommits, readFileAt, type RepositoryCopy } from "@x/code";
import { listOwn } from "@x/code/push";
import { SET_ASIDE_STEP, type NewItem, type TargetRules } from "@x/format";
import { reviewCode, type ReviewCode } from "../review-code.js";
import type { SourceItem } from "../source.js";
import { beginCopy, type StandIn } from "../stand-in.js";

const STAND_IN_BRANCH = "restored-stand-in";

type Proposal = NonNullable<NewItem["proposal"]>;

export interface PlannedReview {
  /** Undefined if the mirror lacks its commits. */
  code: ReviewCode | undefined;
  /** Given if it becomes a real review. */
  proposal?: Proposal;
  /** The real review shows its own commits. */
  showsCode?: boolean;
  /** It is made a draft only so that nobody is asked for a verdict. */
  sparesOwners?: boolean;
}

export class PlannedCode {
  /** The mirror's `code.git`, if it is restored. */
  readonly codeDir: string | undefined;
  readonly #copy: RepositoryCopy;
  readonly #standIn: StandIn;
  readonly #rules: TargetRules;
  readonly #refs = new Map<string, string>();
  /** A forge takes only one open review from a branch into another. */
  readonly #proposed = new Set<string>();
  #defaultTip: string | undefined;

  private constructor(
    codeDir: string | undefined,
    { copy, standIn }: { copy: RepositoryCopy; standIn: StandIn },
    rules: TargetRules,
  ) {
    this.codeDir = codeDir;
    this.#copy = copy;
    this.#standIn = standIn;
    this.#rules = rules;
  }

  static async begin(codeDir: string | undefined, path: string, rules: TargetRules): Promise<PlannedCode> {
    const own = codeDir === undefined ? undefined : await listOwn(codeDir);
    const source = own?.refs.size ? codeDir : undefined;
    const code = new PlannedCode(source, await beginCopy(source, path), rules);
    code.#defaultTip = own?.refs.get(own.head ?? "");
    return code;
  }

  /** For a review that is closed as soon as it is made, which frees these branches for the next. */
  closedProposal(): Proposal {
    const head = this.#branch(`${STAND_IN_BRANCH}-change`, this.#standIn.head);
    return { head, base: this.#standInBranch(), draft: false };
  }

  addReview(item: SourceItem, isReal: boolean): PlannedReview {
    const { key, proposal, state, draft } = item;
    const code = this.codeDir ? reviewCode(this.codeDir, item) : undefined;
    // No forge lets anybody write its own refs for reviews.
    if (code) this.#refs.set(`refs/restored/pull/${key.number}`, code.head);
    if (!isReal) return { code };
    if (state !== "open") return { code, proposal: this.closedProposal() };

    const [name, base] = [proposal?.head_branch ?? "", proposal?.base_branch ?? ""];
    const [tip, baseTip] = [name, base].map((each) => this.#commitOf(`refs/heads/${each}`));
    const madeUp = `restored-pull-${key.number % SET_ASIDE_STEP}`;
    if (!code || !baseTip || code.start === code.head)
      return {
        code,
        proposal: { head: this.#branch(madeUp, this.#standIn.head), base: this.#standInBranch(), draft },
      };
    // A fork's branch may be called like one of ours, and then must not pass for it.
    const keepsName = tip === code.head && name !== base && !this.#proposed.has(name);
    const head = keepsName ? name : this.#branch(madeUp, code.head);
    this.#proposed.add(head);
    const sparesOwners = !draft && this.#hasOwners(baseTip);
    return { code, proposal: { head, base, draft: draft || sparesOwners }, showsCode: true, sparesOwners };
  }

  /** The tag for a release: its own if the code has that, and otherwise one that names a stand-in. */
  releaseTag(tag: string, staysDraft: boolean): string {
    // An empty repository takes no release.
    if (!this.codeDir) this.#standInBranch();
    if (staysDraft || this.#commitOf(`refs/tags/${tag}`)) return tag;
    const madeUp = tag.replace(/^(restored-)?/, "restored-").replace(/[^\w.+-]|\.(?=\.|lock$|$)/g, "_");
    this.#refs.set(`refs/tags/${madeUp}`, this.#standIn.start);
    return madeUp;
  }

  /** Gives the path of a repository with all that is to be pushed, or undefined if that is nothing. */
  async finish(signal: AbortSignal | undefined): Promise<string | undefined> {
    await this.#copy.finish({ refs: this.#refs, branch: STAND_IN_BRANCH, borrows: true, signal });
    return this.codeDir || this.#refs.size > 0 ? this.#copy.dir : undefined;
  }

  #commitOf(ref: string): string | undefined {
    return this.codeDir && findCommits(this.codeDir, [ref])[0];
  }

  #standInBranch(): string {
    return this.#branch(STAND_IN_BRANCH, this.#standIn.start);
  }

  /** Makes a branch, under another name if the code has this one for another commit. */
  #branch(name: string, commit: string): string {
    const ref = `refs/heads/${name}`;
    if ((this.#refs.get(ref) ?? this.#commitOf(ref) ?? commit) !== commit)
      return this.#branch(`${name}-again`, commit);
    this.#refs.set(ref, commit);
    return name;
  }

  #hasOwners(baseTip: string): boolean {
    const { codeDir = "" } = this;
    // Gitea reads the default branch's file, and GitHub that of the base.
    return [baseTip, this.#defaultTip].some((commit) =>
      this.#rules.codeOwnerFiles.some((file) => commit && readFileAt(codeDir, commit, file) !== undefined),
    );
  }
}
