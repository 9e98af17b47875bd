import type { GitRepository } from "@x/test-forge";

const FILES = 2000;
const STARTED_S = 1_600_000_000;

/** Gives `main` a history in which each commit rewrites one small file, and then puts `refs` review refs on it. */
export function addHistory(repository: GitRepository, commits: number, refs: number): void {
  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const commit = (ref: string, at: number, from = ""): string => {
    const file = `M 100644 inline src/${(at % FILES) % 50}/${at % FILES}.js\n${data(`export const version = ${at};\n`)}`;
    return `commit ${ref}\nmark :${at + 1}\ncommitter Sample <sample@example.com> ${STARTED_S + at} +0000\n${data(`Change ${at}`)}${from}${file}`;
  };
  const stream = [
    ...Array.from({ length: commits }, (_, at) => commit("refs/heads/main", at)),
    ...Array.from({ length: refs }, (_, at) =>
      commit(`refs/pull/${1000 + at}/head`, commits + at, `from :${1 + (at % commits)}\n`),
    ),
  ];
  repository.git(["fast-import", "--quiet"], stream.join(""));
  // A forge keeps its repositories packed.
  repository.git(["gc", "--quiet"]);
}
