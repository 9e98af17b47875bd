// Which of a site's files of words holds a word. The browser's search is bundled with this same code.

const FIRST_LETTERS = 32;
const SECOND_LETTERS = 4;

export function shardOf(word: string): number {
  return (word.charCodeAt(0) % FIRST_LETTERS) * SECOND_LETTERS + ((word.charCodeAt(1) || 0) % SECOND_LETTERS);
}

/** The shards that hold the words which begin so. */
export function shardsOf(start: string): number[] {
  if (start.length > 1) return [shardOf(start)];
  return Array.from({ length: SECOND_LETTERS }, (_, second) => shardOf(start) + second);
}
