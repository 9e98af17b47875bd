import { HIDDEN_REASONS, loose, type Entry } from "@x/format";

/** GitHub calls a hidden comment "minimized". It writes a reason as "off-topic" or as "OFF_TOPIC". */
export function hiddenFor(reason: unknown): Pick<Entry, "hidden"> {
  const word = loose.text(reason).toLowerCase().replaceAll("_", "-");
  return { hidden: HIDDEN_REASONS.find((known) => known === word) ?? "other" };
}
