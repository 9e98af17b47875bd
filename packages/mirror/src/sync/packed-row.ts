import { parseJson, serialiseRow, type Kind } from "@x/format";
import type { Forge, Listed } from "../forge.js";

/** A list row that is kept for long, and therefore as bytes. */
export class PackedRow implements Listed {
  readonly kind: Kind;
  readonly number: number;
  readonly id: number;
  readonly updatedAt: string;
  readonly open: boolean;
  readonly bytes: Buffer;
  readonly #forge: Forge;
  #revision: string | undefined;

  private constructor(forge: Forge, item: Listed, bytes: Buffer) {
    this.#forge = forge;
    this.kind = item.kind;
    this.number = item.number;
    this.id = item.id;
    this.updatedAt = item.updatedAt;
    this.open = item.open;
    this.bytes = bytes;
  }

  static of(forge: Forge, item: Listed): PackedRow {
    return item instanceof PackedRow ? item : new PackedRow(forge, item, serialiseRow(item.row));
  }

  /** Throws if the bytes are no row. */
  static read(forge: Forge, kind: Kind, bytes: Buffer): PackedRow {
    return new PackedRow(forge, forge.describe(kind, parseJson(bytes, "A stored row")), bytes);
  }

  get row(): Listed["row"] {
    return JSON.parse(this.bytes.toString()) as Listed["row"];
  }

  get revision(): string {
    return (this.#revision ??= this.#forge.describe(this.kind, this.row).revision);
  }
}
