// What a target holds already. Its markers alone tell which of that is from this mirror.
import { messageOf, type FoundItem, type FoundRelease, type Manifest, type Target } from "@x/format";
import { CHECK_TOKEN, RestoreError, statusOf } from "../errors.js";
import { slotName, type NumberOptions, type Slot } from "../numbers.js";
import { slotOf } from "../target.js";
import { Markers, type Choices } from "./markers.js";

export interface Earlier {
  markers: Markers;
  /** All its items, by names such as "#5". */
  bySlot: Map<string, FoundItem>;
  /** Those that a restore of this mirror made, by the ids in their markers. */
  ours: Map<string, FoundItem>;
  /** The names of the others. */
  foreign: string[];
  /** The names of ours that did not get the number that they were meant to. */
  shifted: string[];
  /** Undefined until an item has been made. */
  choices?: Choices;
  releases: FoundRelease[];
  numbers: NonNullable<NumberOptions["earlier"]>;
}

/** These are a run's first requests that need a token's rights. */
function explainRefusal(error: unknown): never {
  throw statusOf(error) === 403 ? new RestoreError("ERR_NO_ACCESS", messageOf(error), CHECK_TOKEN) : error;
}

export async function readEarlier(target: Target, manifest: Manifest): Promise<Earlier> {
  const { turnedOff } = target.project;
  const earlier: Earlier = {
    markers: new Markers(manifest),
    bySlot: new Map(),
    ours: new Map(),
    foreign: [],
    shifted: [],
    releases: turnedOff.includes("releases") ? [] : await target.releases().catch(explainRefusal),
    numbers: { reviewOffset: undefined, slots: new Map<string, Slot>(), highest: { "#": 0, "!": 0 } },
  };
  const { numbers } = earlier;
  const items =
    turnedOff.includes("issues") && turnedOff.includes("reviews")
      ? []
      : await target.items().catch(explainRefusal);
  for (const item of items.toSorted((a, b) => a.number - b.number)) {
    const [slot, marker] = [slotOf(target, item), earlier.markers.read(item.body)];
    // A list that changes while it is read can give a row twice.
    if (earlier.bySlot.has(slotName(slot))) continue;
    earlier.bySlot.set(slotName(slot), item);
    // Somebody may have quoted one of ours whole.
    if (!marker || earlier.ours.has(marker.id)) {
      earlier.foreign.push(slotName(slot));
      continue;
    }
    earlier.ours.set(marker.id, item);
    if (marker.number !== item.number) earlier.shifted.push(slotName(slot));
    numbers.slots.set(marker.id, slot);
    earlier.choices ??= marker.choices;
    numbers.reviewOffset ??= marker.reviewOffset;
    numbers.highest[slot.sigil] = item.number;
  }
  return earlier;
}
