import type { ChangedFile } from "@x/format";
import { BriefingError } from "../errors.js";
import type { Conversation } from "./show.js";
import { countShown, type Step } from "./steps.js";

/** About what a step takes beside its text. It only steers the cut; the rendered text is what is measured. */
const STEP_CHARS = 100;
/** The description is kept whole if that leaves this much for the newest step. */
const LEAST_ROOM = 100;
/** Otherwise it gets this many times the room of the steps. */
const DESCRIPTION_SHARE = 4;

function cut(text: string, room: number): string {
  if (text.length <= room) return text;
  return `${text.slice(0, room).replace(/\p{Cs}$/u, "")}… [${text.length - room} more characters]`;
}

/** The newest steps that fit. The very newest is cut short rather than left out. */
function newestSteps(steps: readonly Step[], room: number): Step[] {
  const kept: Step[] = [];
  let left = room;
  for (const step of steps.toReversed().filter((each) => countShown([each]) > 0)) {
    left -= STEP_CHARS + step.body.length;
    if (left < 0 && (kept.length > 0 || room === 0)) break;
    // The suggestions of a text that is cut short would bring back what was cut.
    kept.push(
      step.body.length > room ? { ...step, body: cut(step.body, room), suggestions: undefined } : step,
    );
  }
  return kept.reverse();
}

function firstFiles(files: readonly ChangedFile[], room: number): ChangedFile[] {
  let left = room;
  return files.flatMap((file) => {
    if (left <= 0) return [];
    const patch = file.patch && cut(file.patch, left);
    left -= STEP_CHARS + (patch?.length ?? 0);
    return { ...file, patch };
  });
}

function shortened(item: Conversation, room: number, bodyRoom = DESCRIPTION_SHARE * room): Conversation {
  const conversation = newestSteps(item.conversation, room);
  const diff = item.diff && firstFiles(item.diff, room);
  return {
    ...item,
    body: cut(item.body, bodyRoom),
    conversation,
    ...(item.earlier && { earlier: item.earlier.map((each) => ({ ...each, text: cut(each.text, room) })) }),
    omitted: item.omitted + countShown(item.conversation) - conversation.length,
    ...(diff && { diff, omitted_files: (item.diff?.length ?? 0) - diff.length }),
  };
}

/** Renders as much of an item as fits into `maxChars`: the description, the newest steps and the first files. */
export function fitConversation(
  item: Conversation,
  render: (item: Conversation) => string,
  maxChars: number,
): string {
  const whole = render(item);
  if (whole.length <= maxChars) return whole;
  let best = render(shortened(item, 0));
  if (best.length > maxChars) {
    const message = `Not even the head of ${item.reference} fits into ${maxChars} characters.`;
    throw new BriefingError("ERR_BAD_ARGUMENT", message, `Allow at least ${best.length}.`);
  }
  const withDescription = render(shortened(item, LEAST_ROOM, Infinity));
  const bodyRoom = withDescription.length <= maxChars ? Infinity : undefined;
  if (bodyRoom) best = withDescription;
  for (let [fits, tooMuch] = [bodyRoom ? LEAST_ROOM : 0, 4 * maxChars]; tooMuch - fits > 1;) {
    const room = Math.floor((fits + tooMuch) / 2);
    const text = render(shortened(item, room, bodyRoom));
    if (text.length > maxChars) tooMuch = room;
    else [fits, best] = [room, text];
  }
  return best;
}
