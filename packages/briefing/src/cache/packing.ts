// A cache as bytes: a checksum, the length of its head, the head, and then its typed arrays.
// Those are nearly all of it. They are neither copied to be written, nor to be read.
import { Deserializer, Serializer } from "node:v8";
import { crc32 } from "node:zlib";

const VIEWS = [Buffer, Uint8Array, Int32Array, Uint32Array, Float64Array];
const PREFIX_BYTES = 8;
/** A typed array must begin at a multiple of its element's size. */
const ALIGNMENT = 8;

function paddingAfter(length: number): number {
  return -length & (ALIGNMENT - 1);
}

export function pack(value: unknown): Buffer[] {
  const arrays: Buffer[] = [];
  const serializer = Object.assign(new Serializer(), {
    _writeHostObject(view: NodeJS.TypedArray): void {
      serializer.writeUint32(VIEWS.findIndex((type) => view instanceof type));
      serializer.writeUint32(view.length);
      arrays.push(Buffer.from(view.buffer, view.byteOffset, view.byteLength));
    },
  }) as unknown as Serializer & { _setTreatArrayBufferViewsAsHostObjects(flag: boolean): void };
  serializer._setTreatArrayBufferViewsAsHostObjects(true);
  serializer.writeHeader();
  serializer.writeValue(value);
  const [prefix, head] = [Buffer.alloc(PREFIX_BYTES), serializer.releaseBuffer()];
  const body = [head, ...arrays]
    .flatMap((bytes) => [bytes, Buffer.alloc(paddingAfter(bytes.length))])
    .filter(({ length }) => length > 0);
  prefix.writeUInt32LE(body.reduce((sum, bytes) => crc32(bytes, sum), 0));
  prefix.writeUInt32LE(head.length, 4);
  return [prefix, ...body];
}

/** Throws if the bytes are damaged. They must begin at a multiple of eight in their buffer, as those of a file do. */
export function unpack(bytes: Buffer): unknown {
  if (bytes.readUInt32LE() !== crc32(bytes.subarray(PREFIX_BYTES))) throw new Error("The checksum is wrong.");
  let end = PREFIX_BYTES + bytes.readUInt32LE(4);
  const deserializer: Deserializer = Object.assign(new Deserializer(bytes.subarray(PREFIX_BYTES, end)), {
    _readHostObject(): unknown {
      const [type = Buffer, length] = [VIEWS[deserializer.readUint32()], deserializer.readUint32()];
      const start = bytes.byteOffset + end + paddingAfter(end);
      const view =
        type === Buffer
          ? Buffer.from(bytes.buffer, start, length)
          : new (type as Uint8ArrayConstructor)(bytes.buffer, start, length);
      end += paddingAfter(end) + view.byteLength;
      return view;
    },
  });
  deserializer.readHeader();
  return deserializer.readValue();
}
