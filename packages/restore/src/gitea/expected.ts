// What a check must find in a project that the importer made. It runs the export, and keeps none of its files.
import { join } from "node:path";
import type { Expected, ExpectedItem } from "../check/expected.js";
import { NotKept } from "../not-kept.js";
import type { Source } from "../source.js";
import type { Output } from "./dump.js";
import { writeExport } from "./export.js";

export async function expectedOfImport(
  source: Source,
  scratchDir: string,
  signal: AbortSignal | undefined,
): Promise<Expected & { gaps: string[] }> {
  const discard = (): void => undefined;
  const output: Output = {
    pathOf: (name) => join(scratchDir, name),
    write: discard,
    copy: discard,
    borrows: true,
  };
  const [items, notKept] = [new Array<ExpectedItem>(), new NotKept()];
  const { expected, lacking } = await writeExport(source, output, {
    signal,
    onItem(item, each, displaced) {
      items.push(each);
      notKept.add(
        "Authors, which the server shows on its pages but hides from its API",
        1 + each.texts.length,
      );
      notKept.addItem(item, ["closed", "reopened", "merged"], displaced);
    },
  });
  return { ...expected, items, total: items.length, notKept: notKept.sentences, gaps: lacking };
}
