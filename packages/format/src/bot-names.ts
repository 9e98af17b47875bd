/** A bare "bot" at the end is not enough, since surnames end so too. */
const BOT_ENDING = /(\[bot\]|[-_.](ro)?bot|(build|merge|review|test|triage)bot)$/i;
const KNOWN_BOTS =
  /^(bors|homu|dependabot|renovate(bot)?|copilot|claassistant|codecov(-commenter|-io)?|coveralls|elasticmachine|rust-(highfive|log-analyzer|timer)|(ansi|crater|draht|google|gopher|llvm|rfc|rust)bot)$/i;

/** Ordinary accounts that programs use are known only by their names. */
export function hasBotName(login: string): boolean {
  return BOT_ENDING.test(login) || KNOWN_BOTS.test(login);
}
