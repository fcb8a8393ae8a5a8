// A task on its way to a worker. Copying many small objects into a message would cost more than
// decoding their chunks, so its plans and inputs travel side by side in one buffer.
import { alignedLength } from "../base/bytes.js";
import { type ByteInput, writeInput } from "../core/core-array.js";
import { type ChunkProjection, type ObjectPlan, projectionAt } from "../core/packed.js";
import type { Task } from "./task.js";

const WORD_BYTES = Float64Array.BYTES_PER_ELEMENT;
/** The length that is given for a chunk that is absent. */
const ABSENT = -1;

export interface TaskMessage extends Omit<Task, "objects" | "stored" | "values"> {
  keys: string[];
  /** The buffer starts with so many words of the objects' plans. The inputs follow them. */
  wordCount: number;
  storedLengths: number[] | undefined;
  valueLengths: number[] | undefined;
}

/**
 * Each object has `cover, touches all, rank`, its shape and its number of chunks. Each chunk then
 * has its number of siblings, and the words of its projections.
 */
function forEachWords(objects: ObjectPlan[], visit: (words: ArrayLike<number>) => void): void {
  for (const { cover, touchesAllChunks, shape, projections } of objects) {
    visit([cover, Number(touchesAllChunks), shape.length]);
    visit(shape);
    visit([projections.length]);
    for (const { words, siblings = [] } of projections) {
      visit([siblings.length]);
      visit(words);
      for (const sibling of siblings) visit(sibling.words);
    }
  }
}

function unpackObjects(keys: string[], words: Float64Array): ObjectPlan[] {
  let position = 0;
  const takeProjection = (): ChunkProjection => {
    const projection = projectionAt(words, position);
    position += projection.words.length;
    return projection;
  };
  return keys.map((key) => {
    const cover = words[position++];
    const touchesAllChunks = words[position++] === 1;
    const rank = words[position++];
    const shape = words.subarray(position, position + rank);
    position += rank;
    const projections: ChunkProjection[] = [];
    for (let left = words[position++]; left > 0; left--) {
      const length = words[position++];
      const first = takeProjection();
      if (length > 0) first.siblings = Array.from({ length }, takeProjection);
      projections.push(first);
    }
    return { key, shape, cover, touchesAllChunks, projections };
  });
}

/** The size of the buffer that `packTask` needs. */
export function packedBytesOf({ objects, stored = [], values = [] }: Task): number {
  let bytes = 0;
  forEachWords(objects, (words) => {
    bytes += words.length * WORD_BYTES;
  });
  for (const input of stored) bytes += alignedLength(input?.length ?? 0);
  for (const input of values) bytes += alignedLength(input.length);
  return bytes;
}

/**
 * Copies the task's plans and inputs into `buffer`. The inputs are not transferred, because they
 * may be a store's, and because the task may have to run again.
 */
export function packTask(
  { objects, stored, values, ...rest }: Task,
  buffer: ArrayBuffer,
): TaskMessage {
  const allWords = new Float64Array(buffer, 0, Math.floor(buffer.byteLength / WORD_BYTES));
  let wordCount = 0;
  forEachWords(objects, (words) => {
    if (words instanceof Float64Array) allWords.set(words, wordCount);
    else
      for (let index = 0; index < words.length; index++) allWords[wordCount + index] = words[index];
    wordCount += words.length;
  });
  let offset = wordCount * WORD_BYTES;
  const pack = (input: ByteInput | undefined): number => {
    if (!input) return ABSENT;
    writeInput(input, new Uint8Array(buffer, offset, input.length));
    offset += alignedLength(input.length);
    return input.length;
  };
  const keys = objects.map((object) => object.key);
  return {
    ...rest,
    keys,
    wordCount,
    storedLengths: stored?.map(pack),
    valueLengths: values?.map(pack),
  };
}

export function unpackTask(message: TaskMessage, buffer: ArrayBuffer): Task {
  const { keys, wordCount, storedLengths, valueLengths, ...rest } = message;
  let offset = wordCount * WORD_BYTES;
  const take = (length: number): Uint8Array => {
    const bytes = new Uint8Array(buffer, offset, length);
    offset += alignedLength(length);
    return bytes;
  };
  return {
    ...rest,
    objects: unpackObjects(keys, new Float64Array(buffer, 0, wordCount)),
    stored: storedLengths?.map((length) => (length === ABSENT ? undefined : take(length))),
    values: valueLengths?.map(take),
  };
}
