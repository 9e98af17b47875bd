// Gives out answers page by page, and remembers the latest ones for their cursors.
import { createHash } from "node:crypto";
import { BriefingError, type Mirror } from "@x/briefing";
import { PagedAnswer, type Answer } from "./answer.js";

/** An assistant reads one answer at a time, or a few side by side. */
const KEPT_ANSWERS = 16;
/** The digests of the question and of its answer, and the number of pages that came before. Models copy what is around it too. */
const CURSOR = /\b(([\da-f]{8})[\da-f]{8})-([1-9]\d{0,5})\b/;

export interface Request {
  tool: string;
  /** The same for all calls that ask for the same. */
  question: string;
  /** Whether there are arguments beside the cursor. Without any, the cursor says what the question is. */
  hasArguments: boolean;
  cursor?: string;
  page?: number;
}

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 8);

function refusal(message: string): BriefingError {
  const hint =
    "Give the value of an answer's last line, with the same tool and arguments, or leave it out to start from the first page.";
  return new BriefingError("ERR_BAD_ARGUMENT", message, hint);
}

export class Pager {
  readonly #maxChars: number;
  readonly #answers = new Map<string, { tool: string; paged: PagedAnswer }>();

  constructor(maxChars: number) {
    this.#maxChars = maxChars;
  }

  /** `answer` is called unless the cursor's answer is remembered, so a cursor also outlives the process. */
  page(request: Request, mirrors: readonly Mirror[], answer: () => Answer): string {
    const { tool, question, hasArguments, cursor } = request;
    if (cursor === undefined)
      return this.#pageOf(this.#begin(request, answer()), Math.max(1, Math.floor(request.page ?? 1)));
    const [, id, ofQuestion, before] = CURSOR.exec(cursor.toLowerCase()) ?? [];
    if (id === undefined) throw refusal("The cursor is wrong.");
    const kept = this.#answers.get(id);
    const isSameQuestion = ofQuestion === digest(tool + question);
    if (!isSameQuestion && (hasArguments || kept?.tool !== tool)) {
      const isForgotten = !hasArguments && !kept;
      throw refusal(
        isForgotten ? "The cursor's question is no longer known." : "The cursor is from another question.",
      );
    }
    if (kept?.paged.isWithdrawn(mirrors)) this.#answers.delete(id);
    if (!this.#answers.has(id) && (!isSameQuestion || this.#begin(request, answer()) !== id))
      throw refusal("The cursor's answer has changed.");
    return this.#pageOf(id, Number(before) + 1);
  }

  #pageOf(id: string, number: number): string {
    const paged = this.#answers.get(id)?.paged;
    const page = paged?.page(number);
    if (!page)
      throw new BriefingError(
        "ERR_BAD_ARGUMENT",
        `There is no page ${number}.`,
        `The last is page ${paged?.count}.`,
      );
    return page.isLast ? page.text : `${page.text.trimEnd()}\n\ncursor: ${id}-${number}`;
  }

  #begin({ tool, question }: Request, answer: Answer): string {
    const start = answer.pieces.next().value ?? { text: "", items: [] };
    const id = digest(tool + question) + digest(start.text);
    this.#answers.delete(id);
    this.#answers.set(id, { tool, paged: new PagedAnswer(start, answer, this.#maxChars) });
    for (const old of [...this.#answers.keys()].slice(0, -KEPT_ANSWERS)) this.#answers.delete(old);
    return id;
  }
}
