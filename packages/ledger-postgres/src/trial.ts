/** One piece of work, through all its tries. */
export class Trial {
  /** False once its caller has stopped waiting. */
  hasCaller = true;
  /** Whether an earlier try may have been carried out. */
  inDoubt = false;
  /** How many tries got no answer in time. */
  silences = 0;
  lastFailure: unknown;
  readonly #outlivesCaller: Persistence;

  constructor(outlivesCaller: Persistence) {
    this.#outlivesCaller = outlivesCaller;
  }

  get isWanted(): boolean {
    return (
      this.hasCaller ||
      this.#outlivesCaller === "always" ||
      (this.#outlivesCaller === "in doubt" && this.inDoubt)
    );
  }
}

/** When work goes on after its caller has stopped waiting. */
export type Persistence = "never" | "in doubt" | "always";
