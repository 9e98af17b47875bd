import type { CacheOptions, TerminalOptions } from "@x/briefing";
import { messageOf, printable } from "@x/format";

/** Reading fewer items than this is over before anyone wonders. */
const PROGRESS_FROM = 200;

export function isTerminal(): boolean {
  return (process.stdout.isTTY as boolean | undefined) === true;
}

export function terminal(): TerminalOptions {
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env;
  const wanted = FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : isTerminal() && TERM !== "dumb";
  const width =
    Number(COLUMNS) > 0
      ? Math.ceil(Number(COLUMNS))
      : isTerminal()
        ? process.stdout.columns || 80
        : undefined;
  return { color: wanted && !NO_COLOR, width };
}

export function warn(text: string): void {
  console.error(`forge-sync: ${printable(text)}`);
}

/** Gives false if the reader left before the end. */
export function print(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}

/** Tells on stderr how far a cache has been built: in place on a terminal, otherwise a line now and then. */
export function cacheReports(): CacheOptions {
  const inPlace = process.stderr.isTTY && process.env.TERM !== "dumb";
  let saidAt = -Infinity;
  return {
    onProgress({ source, done, total }) {
      if (total < PROGRESS_FROM || (done < total && performance.now() - saidAt < (inPlace ? 100 : 2000)))
        return;
      saidAt = performance.now();
      const line = `Indexing: ${done} of ${total} items`;
      if (inPlace) process.stderr.write(done < total ? `\r${line}` : `\r${" ".repeat(line.length)}\r`);
      else warn(`indexing ${source}: ${done} of ${total} items`);
    },
    onCacheError: (error) =>
      warn(`The cache could not be saved, so the next run is slow too: ${messageOf(error)}`),
  };
}
