// Makes the items, one at a time and in the order of their numbers.
import { messageOf, type FoundItem, type NewItem, type Place } from "@x/format";
import { wrongFields } from "../check/check.js";
import { RestoreError } from "../errors.js";
import { slotName } from "../numbers.js";
import { labelKey, slotOf } from "../target.js";
import type { PlannedItem } from "./items.js";
import { Refusal } from "./journal.js";
import { attempt, noteRefusal, type Run } from "./run.js";
import type { FileWriter } from "./write-files.js";
import type { PlanningIds } from "./write-planning.js";

interface Made extends Place {
  /** Its state, labels or milestone are still to be set. */
  needsUpdate: boolean;
  isClosed: boolean;
}

function madeOf({ target, plan }: Run, item: PlannedItem, found: FoundItem): Made {
  // Each review on the shared stand-in branches must be closed, which frees them for the next.
  const isClosed =
    item.state !== "open" ||
    (plan.closedProposal !== undefined && found.proposal?.head_branch === plan.closedProposal.head);
  const needsUpdate = wrongFields(target, { ...item, state: isClosed ? "closed" : "open" }, found).length > 0;
  return { isReview: found.isReview, number: found.number, needsUpdate, isClosed };
}

function newItemOf({ target }: Run, item: PlannedItem, ids: PlanningIds, body: string): NewItem {
  const labels = new Set(item.labels.flatMap((name) => ids.labels.get(labelKey(target, name)) ?? []));
  return {
    ...item.place,
    title: item.title,
    body,
    isClosed: item.state !== "open",
    createdAt: item.openedAt,
    labels: [...labels],
    milestoneId: ids.milestones.get(item.milestone?.trim() ?? "")?.id,
    proposal: item.proposal,
  };
}

/** Something must take the number of an item that the forge refuses, or all later ones would shift. */
function formsOf({ target, plan }: Run, item: PlannedItem, whole: NewItem): NewItem[] {
  const simpler =
    slotOf(target, whole).sigil === "!"
      ? { ...whole, proposal: plan.closedProposal, isClosed: true }
      : { ...whole, isReview: false, proposal: undefined };
  const bare = {
    ...simpler,
    title: `Item ${whole.number}`,
    body: item.bareBody,
    labels: [],
    milestoneId: undefined,
  };
  return [whole, ...(whole.isReview ? [simpler] : []), bare];
}

async function make(run: Run, item: PlannedItem, forms: readonly NewItem[], name: string): Promise<Made> {
  const { target, journal, earlier } = run;
  const isIt = (found: FoundItem | undefined): found is FoundItem =>
    earlier.markers.read(found?.body ?? "")?.id === item.id;
  async function look(): Promise<Made | undefined> {
    const there = await target.item(item.place);
    // It has another number if somebody else's item came first.
    const found = isIt(there) ? there : (await target.items()).find(isIt);
    return found && madeOf(run, item, found);
  }
  let why = "";
  for (const form of forms) {
    const send = async (): Promise<Made> => ({
      isReview: form.isReview,
      number: await target.addItem(form),
      needsUpdate: target.needsUpdate(form),
      isClosed: form.isClosed,
    });
    try {
      const made = await journal.once({
        kind: "item",
        id: name,
        send,
        look,
        isMissing: true,
        needsAccess: true,
      });
      if (why) noteRefusal(run, `${name} (${item.name})`, `${why} A simpler item has its number.`);
      return made;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      why ||= messageOf(error);
    }
  }
  throw new RestoreError(
    "ERR_STOPPED",
    `The forge takes nothing as ${name}: ${why}`,
    "Mend that, and run the same command again.",
  );
}

/** Gives each item's place as it really is, by its number's name. */
export async function writeItems(run: Run, files: FileWriter, ids: PlanningIds): Promise<Map<string, Place>> {
  const { target, plan, earlier, onEvent } = run;
  const places = new Map<string, Place>();
  for (const item of plan.items) {
    const slot = slotOf(target, item.place);
    const [name, found] = [slotName(slot), earlier.bySlot.get(slotName(slot))];
    const whole = newItemOf(run, item, ids, found ? "" : await files.withAddresses(item.body));
    const made = found ? madeOf(run, item, found) : await make(run, item, formsOf(run, item, whole), name);
    if (made.number !== slot.number)
      throw new RestoreError(
        "ERR_STOPPED",
        `The forge gave ${item.name} the number ${made.number}, not ${slot.number}, so references would be wrong. Another item was made there meanwhile, or was once deleted.`,
        "Restore into a new project, and keep that private until the restore is done.",
      );
    const place = { isReview: made.isReview, number: made.number };
    const update = (): Promise<void> => target.updateItem({ ...whole, ...place, isClosed: made.isClosed });
    // What somebody has changed since stays so, but an item that is made again needs these again.
    const common = { kind: "other", isMissing: !found } as const;
    if (made.needsUpdate)
      await attempt(run, `The state of ${name}`, { ...common, id: `update ${name}`, send: update });
    if (item.isLocked && !found?.locked)
      await attempt(run, `The lock of ${name}`, {
        ...common,
        id: `lock ${name}`,
        send: () => target.lockItem(place),
      });
    places.set(name, place);
    onEvent?.({ type: "progress", phase: "items", done: places.size, total: plan.total, name });
  }
  return places;
}
