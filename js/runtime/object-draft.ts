// A stored object while its chunks are being changed.
import { ZarrError } from "../base/errors.js";
import { chunkRange, ShardFormat } from "./shard-format.js";
import type { TaskArray } from "./task.js";

export interface ObjectDraft {
  /** Whether any chunk has been set or removed. */
  readonly isChanged: boolean;
  get(slot: number): Uint8Array | undefined;
  /** Keeps a copy of the bytes, or without any removes the chunk. */
  set(slot: number, bytes: Uint8Array | null | undefined): void;
  /** Removes all other chunks. */
  keepOnly(slots: number[]): void;
  /** The object's new bytes, or null if it has no chunk. It needs the full build. */
  finish(): Uint8Array | null;
}

class ChunkDraft implements ObjectDraft {
  isChanged = false;

  constructor(private bytes: Uint8Array | undefined) {}

  get(): Uint8Array | undefined {
    return this.bytes;
  }

  set(_slot: number, bytes: Uint8Array | null | undefined): void {
    this.bytes = bytes?.slice();
    this.isChanged = true;
  }

  keepOnly(slots: number[]): void {
    if (slots.length === 0 && this.bytes) this.set(0, null);
  }

  finish(): Uint8Array | null {
    return this.bytes ?? null;
  }
}

/** The length of a chunk that is not stored. */
const ABSENT = -1;
/** Chunks up to this size share pages, since a buffer of their own would outweigh them. */
const MOST_PAGED_BYTES = 4 << 10;
const PAGE_BYTES = 64 << 10;

/** It holds three numbers for each chunk, and no object, as a shard may have millions. */
class ShardDraft implements ObjectDraft {
  isChanged = false;
  /** The old shard, pages of small chunks, and large chunks. */
  readonly #buffers: Uint8Array[] = [];
  /** By slot: which of the buffers holds the chunk, where, and how long it is. */
  readonly #bufferNumbers: Uint32Array;
  readonly #starts: Float64Array;
  readonly #lengths: Float64Array;
  #page = { bufferNumber: 0, usedBytes: Infinity };

  constructor(
    private readonly format: ShardFormat,
    before: Uint8Array | undefined,
  ) {
    const { slotCount } = format;
    this.#bufferNumbers = new Uint32Array(slotCount);
    this.#starts = new Float64Array(slotCount);
    this.#lengths = new Float64Array(slotCount).fill(ABSENT);
    if (!before) return;
    this.#buffers.push(before);
    const index = format.decodeIndex(before);
    for (let slot = 0; slot < slotCount; slot++) {
      const range = index.rangeOf(slot);
      if (!range) continue;
      const { start, end } = chunkRange({ offset: 0, bytes: before }, range, slot);
      this.#starts[slot] = start;
      this.#lengths[slot] = end - start;
    }
  }

  #bytesFrom(slot: number, length: number): Uint8Array {
    const start = this.#starts[slot];
    return this.#buffers[this.#bufferNumbers[slot]].subarray(start, start + length);
  }

  get(slot: number): Uint8Array | undefined {
    const length = this.#lengths[slot];
    return length === ABSENT ? undefined : this.#bytesFrom(slot, length);
  }

  set(slot: number, bytes: Uint8Array | null | undefined): void {
    this.isChanged = true;
    this.#lengths[slot] = bytes?.length ?? ABSENT;
    if (!bytes) return;
    if (bytes.length > MOST_PAGED_BYTES) {
      this.#bufferNumbers[slot] = this.#buffers.push(bytes.slice()) - 1;
      this.#starts[slot] = 0;
      return;
    }
    if (this.#page.usedBytes + bytes.length > PAGE_BYTES) {
      const bufferNumber = this.#buffers.push(new Uint8Array(PAGE_BYTES)) - 1;
      this.#page = { bufferNumber, usedBytes: 0 };
    }
    const { bufferNumber, usedBytes } = this.#page;
    this.#buffers[bufferNumber].set(bytes, usedBytes);
    this.#bufferNumbers[slot] = bufferNumber;
    this.#starts[slot] = usedBytes;
    this.#page.usedBytes += bytes.length;
  }

  keepOnly(slots: number[]): void {
    const isKept = new Uint8Array(this.#lengths.length);
    for (const slot of slots) isKept[slot] = 1;
    for (let slot = 0; slot < isKept.length; slot++) {
      if (!isKept[slot] && this.#lengths[slot] !== ABSENT) this.set(slot, null);
    }
  }

  /** Copies the chunks in the order of their slots, and neighbours in one buffer together. */
  #copyChunksTo(target: Uint8Array): void {
    const lengths = this.#lengths;
    let written = 0;
    let first = 0;
    let runLength = 0;
    for (let slot = 0; slot < lengths.length; slot++) {
      if (lengths[slot] === ABSENT) continue;
      const continuesRun =
        this.#bufferNumbers[slot] === this.#bufferNumbers[first] &&
        this.#starts[slot] === this.#starts[first] + runLength;
      if (!continuesRun) {
        target.set(this.#bytesFrom(first, runLength), written);
        written += runLength;
        first = slot;
        runLength = 0;
      }
      runLength += lengths[slot];
    }
    target.set(this.#bytesFrom(first, runLength), written);
  }

  finish(): Uint8Array | null {
    if (this.#lengths.every((length) => length === ABSENT)) return null;
    const chunkBytes = this.#lengths.reduce((sum, length) => sum + Math.max(length, 0), 0);
    const index = this.format.encodeIndex(this.#lengths);
    let shard: Uint8Array;
    try {
      shard = new Uint8Array(chunkBytes + index.length);
    } catch (cause) {
      const message = "there is no memory to assemble the shard; use smaller shards";
      throw new ZarrError("LIMIT_EXCEEDED", message, { cause });
    }
    const { isIndexAtStart } = this.format;
    shard.set(index, isIndexAtStart ? 0 : chunkBytes);
    this.#copyChunksTo(shard.subarray(isIndexAtStart ? index.length : 0));
    return shard;
  }
}

/** A draft that starts with the chunks of `before`, which is never changed. */
export function draftOf(
  array: TaskArray,
  objectShape: Float64Array,
  before: Uint8Array | undefined,
): ObjectDraft {
  if (!array.isSharded) return new ChunkDraft(before);
  return new ShardDraft(new ShardFormat(array, objectShape), before);
}
