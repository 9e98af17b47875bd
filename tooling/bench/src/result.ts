/** One row of the benchmark table. Every figure in it was measured in the same run. */
export interface Result {
  case: string;
  ours: string;
  baseline: string;
  /** The figure that the target speaks of, such as "5.2×". */
  figure: string;
  target?: string;
  met?: boolean;
}

/** What each file in `suites/` exports. */
export interface Suite {
  run(): AsyncIterable<Result>;
}
