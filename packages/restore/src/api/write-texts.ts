// Writes the comments, once every item is there, so that a reference to a later item is a link too.
import type { Entry, Place } from "@x/format";
import { slotName } from "../numbers.js";
import { slotOf } from "../target.js";
import type { PlannedItem, PlannedText } from "./items.js";
import { Refusal, type Write } from "./journal.js";
import { attempt, type Run } from "./run.js";
import type { FileWriter } from "./write-files.js";

/** The id of the thread that a text stands in, or null. */
type Written = string | null;

async function readTexts({ target, earlier }: Run, place: Place): Promise<Map<string | undefined, Written>> {
  const threadOf = ({ thread }: Entry): Written =>
    target.rules.hasReplies && thread?.path ? thread.id : null;
  return new Map(
    (await target.texts(place)).map((entry) => [earlier.markers.read(entry.body)?.id, threadOf(entry)]),
  );
}

async function writeTextsOf(
  run: Run,
  files: FileWriter,
  item: PlannedItem,
  place: Place,
  onText: () => void,
): Promise<void> {
  const { target, journal, earlier } = run;
  const name = slotName(slotOf(target, place));
  const idOf = ({ marker }: PlannedText): string => `${name} ${marker}`;
  const found = earlier.bySlot.get(name);
  // The ledger may be lost or old, or a comment deleted. An issue's count tells, but no list counts a review's.
  const isKnown =
    !found ||
    (!found.isReview &&
      found.comment_count === item.texts.filter((text) => journal.isDone("text", idOf(text))).length);
  const there = isKnown ? undefined : await readTexts(run, place);
  const threads = new Map<string, string>();

  async function write(text: PlannedText): Promise<Written | undefined> {
    const { marker, onLine, writtenAt: at } = text;
    const as = async (body: string, more: object): Promise<Write<Written>> => {
      const sent = { ...more, body: await files.withAddresses(body), at };
      return {
        kind: "text",
        id: idOf(text),
        send: (isRepeat) => target.addText(place, sent, isRepeat),
        look: async () => (await readTexts(run, place)).get(marker),
        isMissing: !found || there !== undefined,
      };
    };
    try {
      if (onLine && place.isReview)
        return await journal.once(
          await as(text.body, { line: onLine.line, thread: threads.get(onLine.thread) }),
        );
    } catch (error) {
      // The forge's diff may differ from ours. The comment then says where it stood.
      if (!(error instanceof Refusal)) throw error;
    }
    return attempt(run, `In ${name}, ${text.name}`, await as(text.bodyOffLine ?? text.body, {}));
  }

  for (const text of item.texts) {
    const thread = there?.has(text.marker) ? there.get(text.marker) : await write(text);
    if (thread && text.onLine) threads.set(text.onLine.thread, thread);
    onText();
  }
}

/** `total` is how many texts the plan has. */
export async function writeTexts(
  run: Run,
  files: FileWriter,
  places: ReadonlyMap<string, Place>,
  total: number,
): Promise<void> {
  let done = 0;
  for (const item of run.plan.items) {
    const name = slotName(slotOf(run.target, item.place));
    const onText = (): void =>
      run.onEvent?.({ type: "progress", phase: "comments", done: ++done, total, name });
    if (item.texts.length > 0) await writeTextsOf(run, files, item, places.get(name) ?? item.place, onText);
  }
}
