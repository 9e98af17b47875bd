/** What a sync saves besides the items. */
export interface ExtraOptions {
  /** The files that bodies and comments link to on the forge's upload addresses. */
  attachments?: boolean;
  /** The project's git repository and its wiki, with every tip that they ever had. */
  code?: boolean;
  /** The LFS files of that repository. It implies `code`. */
  lfs?: boolean;
  releaseFiles?: boolean;
  /** The project's description, topics and default branch, and the labels of its organisation that it uses. */
  about?: boolean;
}

/** One kind of content that is no item. A sync updates each after the items, and a failure of one is only a gap. */
export interface Extra {
  /** Its name in the manifest's `extras`. */
  name: string;
  isWanted: boolean;
  /** Its keys in the manifest's `gaps`. The first stands for a failure of the whole. */
  gaps: readonly [string, ...string[]];
  /** Called after each step of a sync. `thorough` asks to check every saved file, and to retry every gap now. */
  update(thorough: boolean): Promise<void>;
  /** Called in its place if it is not wanted. */
  tend?(thorough: boolean): Promise<unknown>;
}
