import type { Clock } from "@x/backoff";
import type { Context } from "./context.js";

/** A project can turn private at any time, so what a login stored counts as public only after a later look. */
export class VisibilityCheck {
  readonly #context: Context;
  readonly #clock: Clock;
  /** The store's `contentWrites` when the visibility was last known, or undefined if it is not. */
  #writesWhenKnown: number | undefined;

  constructor(context: Context, clock: Clock) {
    const { store, forge, manifest } = context;
    this.#context = context;
    this.#clock = clock;
    const { kinds, projectFiles, personalFiles } = forge.normaliser.layout;
    // A list row with new words changes the index too, and the project's own file comes with its visibility.
    const openLists = kinds.flatMap(({ openList }) => openList ?? []);
    for (const file of [...openLists, ...projectFiles, ...personalFiles]) store.uncounted.add(file);
    const { visibility, visibility_unconfirmed: unconfirmed } = manifest.before;
    if (visibility && !unconfirmed) this.#writesWhenKnown = store.contentWrites;
  }

  /** Call it before a step, so that the manifest is cautious if the run is killed. */
  begin(): void {
    const { forge, manifest } = this.#context;
    if (forge.authenticated)
      manifest.note({ visibility: { ...manifest.outcome.visibility, unconfirmed: true } });
  }

  /** Call it after a step. It asks the forge only if something was stored, and if the step left it able to. */
  async end(canAsk: boolean): Promise<void> {
    const { manifest, identity, store, forge } = this.#context;
    const confirm = (isPublic: boolean | undefined, at: number | undefined): void =>
      manifest.note({ visibility: { isPublic, at, unconfirmed: false } });
    if (!forge.authenticated) {
      // Getting through without a login shows that the project is public now.
      if (canAsk && manifest.before.authenticated) confirm(true, this.#clock.now());
    } else if (this.#writesWhenKnown === store.contentWrites) {
      const { project, visibility } = manifest.outcome;
      confirm((project ?? visibility)?.isPublic, visibility?.at);
    } else if (canAsk) {
      const project = await identity.verifyAgain().catch(() => undefined);
      if (!project) return;
      this.#writesWhenKnown = store.contentWrites;
      confirm(project.isPublic, this.#clock.now());
    }
  }
}
