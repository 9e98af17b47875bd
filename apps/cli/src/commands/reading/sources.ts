import { openMirror, type Briefing, type Mirror, type People } from "@x/briefing";
import { githubNormaliser } from "@x/forge-github/read";
import { gitlabNormaliser } from "@x/forge-gitlab/read";

export interface SourceFlags {
  config?: string;
  json?: boolean;
  me?: string[];
}

export interface Sources {
  mirrors: Mirror[];
  unreadable: Briefing["unreadable"];
}

export function openDirectory(dir: string, people?: People): Mirror {
  return openMirror(dir, [githubNormaliser, gitlabNormaliser], people);
}

export async function openSources(dirs: string[], flags: SourceFlags): Promise<Sources> {
  return { mirrors: dirs.map((dir) => openDirectory(dir, flags)), unreadable: [] };
}
