import { PrintableError } from "@x/mirror/read";

export class ConfigError extends PrintableError<"ERR_NO_CONFIG" | "ERR_BAD_CONFIG"> {
  override readonly name = "ConfigError";
}
