// Picks one comment, or one thread, out of a conversation.
import { BriefingError, commentsOfEmptyReviews, groupSteps, type Conversation, type Step } from "@x/briefing";

const DESCRIPTION = "description";

/** What follows the "#" of a comment's address. On GitHub's tab of changed files, "discussion_r1" is "r1". */
function anchorIn(text: string): string {
  return text.slice(text.lastIndexOf("#") + 1).replace(/^r(?=\d+$)/i, "discussion_r");
}

/** Takes an id from the outline, the comment's address, or the number that ends either. */
function findStep({ conversation, source, reference }: Conversation, name: string): Step {
  const wanted = anchorIn(name).toLowerCase();
  const namesOf = ({ id, url }: Step): string[] =>
    [id ?? "", url?.includes("#") ? anchorIn(url) : ""].map((each) => each.toLowerCase()).filter(Boolean);
  const standIns = commentsOfEmptyReviews(conversation);
  const steps = [...groupSteps(conversation).flat(), ...standIns.keys()];
  const exact =
    steps.find(({ id }) => id === anchorIn(name)) ??
    steps.find((step) => namesOf(step).includes(wanted)) ??
    steps.find(({ thread }) => thread?.id === name);
  if (exact) return standIns.get(exact) ?? exact;
  const [first, ...others] = steps.filter((step) =>
    namesOf(step).some((each) => /(?<!\d)\d+$/.exec(each)?.[0] === wanted),
  );
  if (first && others.length === 0) return standIns.get(first) ?? first;
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `${source}${reference} has ${first ? "more than one" : "no"} comment "${name}".`,
    'Give its id or its URL. With "outline": true, show lists the ids.',
  );
}

/** `whole` is the item with all its steps, and `shown` has those that the other arguments have left. */
export function onlyComments(
  whole: Conversation,
  shown: Conversation,
  { comment, thread }: { comment?: string; thread?: string },
): Conversation {
  const name = comment ?? thread ?? "";
  const step = name.toLowerCase() === DESCRIPTION ? undefined : findStep(whole, name);
  const isWanted = (each: Step): boolean =>
    comment === undefined && step?.thread ? each.thread?.id === step.thread.id : each.id === step?.id;
  const conversation = step ? shown.conversation.filter(isWanted) : [];
  const omitted = groupSteps(whole.conversation).flat().length - conversation.length;
  return { ...shown, ...(step && { body: "", attached: undefined }), conversation, omitted };
}
