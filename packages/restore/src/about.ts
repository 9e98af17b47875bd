import { ABOUT_FILE, loose } from "@x/format";
import type { Source } from "./source.js";

const LONGEST_TOPIC = 50;

/** A text that the mirror lacks is empty. */
export function aboutOf(source: Source): {
  description: string;
  website: string;
  topics: string[];
  branch: string;
} {
  const about = loose.record(source.file(ABOUT_FILE));
  return {
    description: loose.text(about.description),
    website: loose.text(about.website),
    topics: loose.names(about.topics, "").filter((topic) => Buffer.byteLength(topic) <= LONGEST_TOPIC),
    branch: loose.text(about.default_branch),
  };
}
