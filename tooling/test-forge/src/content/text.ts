import { between, pick, skewed, type Rng } from "../random.js";

const words = (list: string): string[] => list.trim().split(/\s+/);

const GLUE = words(`the the the a a to to of in is it that and and for with when this on not but we I be as if
  after before should would still only also because from by can does was are have there then`);
const NOUNS = words(`cache parser widget config build request timeout error header token index layout thread
  socket buffer cursor plugin theme locale schema migration queue worker release manifest archive checksum
  proxy certificate keyboard tooltip scrollbar dialog sidebar font canvas shader gesture clipboard calendar
  export import backup snapshot database transaction deadlock allocator compiler linker macro benchmark
  regression warning pagination redirect session cookie permission sandbox installer daemon scheduler
  metric histogram tracing webhook template bundle polyfill encoding timezone overflow watcher symlink`);
const VERBS = words(`fix add remove support handle avoid document refactor rename update allow reject retry
  validate simplify restore expose skip batch stream`);
const TROUBLES = words("crashes hangs leaks fails flickers stalls panics overflows disappears repeats");
const PLACES = words("Windows macOS Linux Android Safari Firefox ARM startup shutdown upgrade resume reload");
const FOREIGN = words("café résumé naïve façade Übergröße señal 日本語の入力 中文输入法 한국어 ошибка 🎉 👍");
const SYLLABLES = words("ba ce di fo gu ha ji ko lu me ni or pa qui ro su ta ul ve wo xa yo zen bri");

export const LABELS = ["bug", "enhancement", "documentation", "question", "performance", "good first issue"];

export function noun(rng: Rng): string {
  return NOUNS[Math.floor(rng() ** 2 * NOUNS.length)] ?? "";
}

/** As in real prose, a few words are everywhere and thousands are rare. */
function word(rng: Rng): string {
  const roll = rng();
  if (roll < 0.46) return pick(rng, GLUE);
  if (roll < 0.74) return noun(rng);
  if (roll < 0.84) return pick(rng, VERBS);
  if (roll < 0.88) return pick(rng, TROUBLES);
  if (roll < 0.9) return pick(rng, PLACES);
  if (roll < 0.92) return `\`${pick(rng, VERBS)}_${noun(rng)}\``;
  if (roll < 0.923) return pick(rng, FOREIGN);
  return pick(rng, SYLLABLES) + pick(rng, SYLLABLES) + pick(rng, SYLLABLES);
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function sentence(rng: Rng): string {
  let text = capitalised(word(rng));
  for (let left = between(rng, 4, 16); left > 0; left--) text += ` ${word(rng)}`;
  return text + (rng() < 0.15 ? "?" : ".");
}

export function codeLine(rng: Rng): string {
  return `  const ${noun(rng)} = ${pick(rng, VERBS)}_${noun(rng)}(${noun(rng)}, ${between(rng, 0, 99)});`;
}

export function prose(rng: Rng, fewestSentences = 1): string {
  let text = sentence(rng);
  for (let left = skewed(rng, fewestSentences, 30) - 1; left > 0; left--) {
    text += (rng() < 0.3 ? "\n\n" : " ") + sentence(rng);
  }
  return rng() < 0.15 ? `${text}\n\n\`\`\`js\n${codeLine(rng)}\n${codeLine(rng)}\n\`\`\`` : text;
}

export function issueTitle(rng: Rng): string {
  return `${capitalised(noun(rng))} ${noun(rng)} ${pick(rng, TROUBLES)} on ${pick(rng, PLACES)}`;
}

export function changeTitle(rng: Rng): string {
  return `${capitalised(pick(rng, VERBS))} ${noun(rng)} ${noun(rng)} in the ${noun(rng)}`;
}
