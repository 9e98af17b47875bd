import { serveMcp } from "@x/mcp";
import { messageOf } from "@x/format";
import { warn } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export interface McpFlags extends SourceFlags {
  maxChars?: number;
}

/** The process ends by itself once stdin does. */
export async function mcpCommand(
  dirs: string[],
  flags: McpFlags,
  version: string | undefined,
): Promise<void> {
  const discover = () => openSources(dirs, flags);
  const { mirrors } = await discover();
  serveMcp(mirrors, {
    discover,
    version,
    maxChars: flags.maxChars,
    onError: (error) => warn(messageOf(error)),
  });
}
