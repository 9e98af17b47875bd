// What a target holds already. Its markers alone tell which of that is from this mirror.
import type { FoundItem, FoundRelease, Manifest, Target } from "@x/format";
import { slotName, type NumberOptions, type Slot } from "../numbers.js";
import { slotOf } from "../target.js";
import { Markers } from "./markers.js";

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
  releases: FoundRelease[];
  numbers: NonNullable<NumberOptions["earlier"]>;
}

export async function readEarlier(target: Target, manifest: Manifest): Promise<Earlier> {
  const { turnedOff } = target.project;
  const earlier: Earlier = {
    markers: new Markers(manifest),
    bySlot: new Map(),
    ours: new Map(),
    foreign: [],
    shifted: [],
    releases: turnedOff.includes("releases") ? [] : await target.releases(),
    numbers: { reviewOffset: undefined, slots: new Map<string, Slot>(), highest: { "#": 0, "!": 0 } },
  };
  const { numbers } = earlier;
  const items = turnedOff.includes("issues") && turnedOff.includes("reviews") ? [] : await target.items();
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
    numbers.reviewOffset ??= marker.reviewOffset;
    numbers.highest[slot.sigil] = item.number;
  }
  return earlier;
}
