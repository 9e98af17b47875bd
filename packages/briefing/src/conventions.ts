/** How a project's people say in words and labels what the forge has no button for. */
export interface Conventions {
  /** Words with which a maintainer approves in a comment. An empty list switches that off. */
  approvalWords?: readonly string[];
  /** Words with which a maintainer objects in a comment. */
  objectionWords?: readonly string[];
  /** Labels that say that an item waits for its author. */
  waitingLabels?: readonly string[];
}
