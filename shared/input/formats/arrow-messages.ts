/**
 * Arrow's metadata is FlatBuffers, and the library follows its lengths and offsets unchecked: one damaged byte can
 * make it build objects until memory runs out. This walks the same lists first, through a bounds-checked view.
 * Slot numbers are those of the format's Message.fbs, Schema.fbs and File.fbs.
 */
class Metadata {
  private readonly view: DataView;
  /** Sound metadata has fewer list entries than bytes, even if damage makes the lists overlap. */
  private entriesLeft: number;

  constructor(bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.entriesLeft = bytes.length;
  }

  /** The position of a table's field; 0 if the field or the table is absent. */
  slot(table: number, index: number): number {
    const vtable = table && table - this.view.getInt32(table, true);
    const offset =
      table && 4 + 2 * index < this.view.getInt16(vtable, true) && this.view.getInt16(vtable + 4 + 2 * index, true);
    return offset ? table + offset : 0;
  }

  follow = (at: number): number => at + this.view.getInt32(at, true);
  byte = (at: number): number => at && this.view.getUint8(at);
  long = (at: number): number => at && Number(this.view.getBigInt64(at, true));

  child(table: number, index: number): number {
    const at = this.slot(table, index);
    return at && this.follow(at);
  }

  /** The position of each entry. */
  list(table: number, index: number, entryBytes: number): number[] {
    const start = this.child(table, index);
    const length = start && this.view.getUint32(start, true);
    this.entriesLeft -= length;
    if (this.entriesLeft < 0 || start + 4 + length * entryBytes > this.view.byteLength)
      throw new Error("a list is too long");
    return Array.from({ length }, (_, entry) => start + 4 + entry * entryBytes);
  }

  /** Of a schema or, with the slots of a field, of its children. */
  checkFields(table: number, fieldsSlot = 1): void {
    this.list(table, fieldsSlot + 1, 4);
    for (const field of this.list(table, fieldsSlot, 4)) this.checkFields(this.follow(field), 5);
  }
}

const [SCHEMA, DICTIONARY, BATCH] = [1, 2, 3];

export interface Message {
  /** One past its last byte. */
  end: number;
  rows: number;
  /** The longest of its columns and their children. */
  longest: number;
  unpackedBytes: number;
}

/** Checks the message at `start`. Undefined for the mark that ends a stream. */
export function checkMessage(bytes: Buffer, start: number): Message | undefined {
  const at = start + (bytes.readInt32LE(start) === -1 ? 8 : 4);
  const body = at + bytes.readUint32LE(at - 4);
  if (body === at) return undefined;
  const meta = new Metadata(bytes.subarray(at, body));
  const root = meta.follow(0);
  const [type, header, end] = [
    meta.byte(meta.slot(root, 1)),
    meta.child(root, 2),
    body + meta.long(meta.slot(root, 3)),
  ];
  if (end < body || end > bytes.length || type < SCHEMA || type > BATCH) throw new Error("a message is cut off");
  meta.list(root, 4, 4);
  if (type === SCHEMA) meta.checkFields(header);

  const batch = type === SCHEMA ? 0 : type === DICTIONARY ? meta.child(header, 1) : header;
  const length = meta.long(meta.slot(batch, 0));
  const buffers = meta.list(batch, 2, 16).map((buffer) => {
    const [offset, size] = [body + meta.long(buffer), meta.long(buffer + 8)];
    if (offset < body || size < 0 || offset + size > end) throw new Error("a buffer is outside its message");
    return size > 0 && meta.slot(batch, 3) ? Math.max(size, Number(bytes.readBigInt64LE(offset))) : size;
  });
  const lengths = meta.list(batch, 1, 16).map(meta.long);
  // The library would pad columns that are shorter than their batch with nulls.
  if (
    length < 0 ||
    length !== (lengths[0] ?? 0) ||
    meta.list(batch, 4, 8).some((count) => meta.long(count) > buffers.length)
  ) {
    throw new Error("a count is impossible");
  }
  return {
    end,
    rows: type === BATCH ? length : 0,
    longest: lengths.reduce((a, b) => Math.max(a, b), 0),
    unpackedBytes: buffers.reduce((a, b) => a + b, 0),
  };
}

/** Checks every message that the library will read: those of a stream, or those that a file's footer lists. */
export function checkMessages(bytes: Buffer): Message[] {
  if (bytes.toString("latin1", 0, 6) === "ARROW1") {
    if (bytes.toString("latin1", bytes.length - 6) !== "ARROW1") throw new Error("its footer is missing");
    const footer = new Metadata(bytes.subarray(-10 - bytes.readUint32LE(bytes.length - 10), -10));
    const root = footer.follow(0);
    footer.checkFields(footer.child(root, 1));
    footer.list(root, 4, 4);
    return [...footer.list(root, 2, 24), ...footer.list(root, 3, 24)].map((block) => {
      const message = checkMessage(bytes, footer.long(block));
      if (!message) throw new Error("a message is missing");
      return message;
    });
  }
  const messages: Message[] = [];
  for (let next = checkMessage(bytes, 0); next; next = checkMessage(bytes, next.end)) messages.push(next);
  return messages;
}
