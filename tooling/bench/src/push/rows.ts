import { duration, times } from "../measure.js";
import type { Result } from "../result.js";

export function faster(
  name: string,
  ms: { ours: number; peer: number },
  peer: string,
  goal?: number,
): Result {
  const ratio = ms.peer / ms.ours;
  return {
    case: name,
    ours: duration(ms.ours),
    baseline: `${duration(ms.peer)} (${peer})`,
    figure: `${times(ratio)} as fast`,
    ...(goal && { target: `${goal}×`, met: ratio >= goal }),
  };
}
