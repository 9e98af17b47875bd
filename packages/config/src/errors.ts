import { printable, PrintableError } from "@x/format";

export class ConfigError extends PrintableError<"ERR_NO_CONFIG" | "ERR_BAD_CONFIG" | "ERR_CONFIG_WRITE"> {
  override readonly name = "ConfigError";
}

/** Makes the error for a mistake at a key, such as `publish.remote`. The empty key is the table as a whole. */
export type MistakeAt = (key: string, problem: string, hint: string | undefined) => ConfigError;

/** For mistakes in a file or, given the index of a `[[mirror]]`, in that entry. */
export function mistakesIn(file: string, index?: number): MistakeAt {
  const entry = index === undefined ? file : `${file}, mirror ${index + 1}`;
  return (key, problem, hint) => {
    const where = key === "" ? entry : `${entry}, key "${printable(key, 30)}"`;
    return new ConfigError("ERR_BAD_CONFIG", `${where}: ${problem}`, { hint });
  };
}
