import { spawn } from "node:child_process";
import { serve } from "@x/reader";
import { interruptSignal } from "../../interrupt.js";
import { print, warn } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export interface ServeFlags extends SourceFlags {
  port?: number;
  open?: boolean;
}

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

function openBrowser(url: string): void {
  const program = process.env.BROWSER || (OPENERS[process.platform] ?? "xdg-open");
  const failed = (): void => warn(`${program} did not open a browser. Open the address above yourself.`);
  spawn(program, [url], { stdio: "ignore", detached: true })
    .on("error", failed)
    .on("exit", (code) => code === 0 || failed())
    .unref();
}

export async function serveCommand(dirs: string[], flags: ServeFlags): Promise<void> {
  const discover = () => openSources(dirs, flags);
  const { mirrors, unreadable } = await discover();
  const reader = await serve(mirrors, { port: flags.port, discover, signal: interruptSignal() });
  await print(`${reader.url}\n`);
  for (const { problem } of unreadable) warn(problem);
  warn("Keep this address to yourself: it is the key to the mirrors. Ctrl-C stops the reader.");
  if (flags.open) openBrowser(reader.launchUrl);
  await reader.closed;
}
