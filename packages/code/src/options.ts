export interface UpdateOptions {
  /** The refs of reviews' heads, with one star, which stands for the number. One that the remote drops stays where it is. */
  reviewRefs?: string | undefined;
  /** Of the files of a new repository, which then keeps it. Default: 0o600. */
  fileMode?: number;
  /** Awaited once, before the repository is made or changed. If it throws, nothing changes. */
  beforeChange?: () => Promise<unknown>;
  /** Check every object, and replace a damaged repository by a new copy with all that can be saved. Default: false. */
  repair?: boolean;
  /** For the record of when a tip went. Default: the present. */
  nowMs?: number;
  signal?: AbortSignal | undefined;
}
