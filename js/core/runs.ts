// Moves packed elements to and from their places in a result or a value, which live outside wasm.
import { builtin, isShared } from "../base/platform.js";

/**
 * Where some elements lie, as four numbers for each run: `start, length, count, step`. A run is
 * `count` stretches of `length` neighbouring elements, which begin `step` elements apart.
 */
export type Runs = ArrayLike<number>;

const WORDS_PER_RUN = 4;

/** Up to this length a loop beats making a view for `set`. Views cost more in Node 20. */
const SHORT_STRETCH = "process" in globalThis ? 40 : 24;
/** The most bytes of a repeated element that are laid out at once. */
const MOST_PATTERN_BYTES = 65_536;

type Units = Uint8Array | Uint16Array | Int32Array;

/** The buffers as the widest integers that both their alignment and the element size allow. */
function asUnits(elementSize: number, buffers: Uint8Array[]): Units[] {
  const alignment = buffers.reduce((bits, bytes) => bits | bytes.byteOffset, elementSize);
  if (alignment % 2 !== 0) return buffers;
  const View = alignment % 4 === 0 ? Int32Array : Uint16Array;
  return buffers.map((bytes) => {
    const length = Math.floor(bytes.length / View.BYTES_PER_ELEMENT);
    return new View(bytes.buffer as ArrayBuffer, bytes.byteOffset, length);
  });
}

/** Copies `count` stretches of `length` units. */
type CopyStretches = (
  source: Units,
  from: number,
  fromStep: number,
  target: Units,
  to: number,
  toStep: number,
  length: number,
  count: number,
) => void;

// Int32Array has a loop to itself, since one that has seen several array types is far slower.
const copyShortInt32: CopyStretches = (
  source,
  from,
  fromStep,
  target,
  to,
  toStep,
  length,
  count,
) => {
  for (; count > 0; count--, from += fromStep, to += toStep) {
    let index = 0;
    for (; index + 4 <= length; index += 4) {
      const first = source[from + index];
      const second = source[from + index + 1];
      const third = source[from + index + 2];
      const fourth = source[from + index + 3];
      target[to + index] = first;
      target[to + index + 1] = second;
      target[to + index + 2] = third;
      target[to + index + 3] = fourth;
    }
    for (; index < length; index++) target[to + index] = source[from + index];
  }
};

const copyShort: CopyStretches = (source, from, fromStep, target, to, toStep, length, count) => {
  for (; count > 0; count--, from += fromStep, to += toStep) {
    for (let index = 0; index < length; index++) target[to + index] = source[from + index];
  }
};

const copyLong: CopyStretches = (source, from, fromStep, target, to, toStep, length, count) => {
  // The constructor is quicker than `subarray`, which first looks up the species.
  const { buffer, byteOffset, BYTES_PER_ELEMENT } = source;
  const View = source.constructor as new (of: ArrayBufferLike, at: number, length: number) => Units;
  for (; count > 0; count--, from += fromStep, to += toStep) {
    target.set(new View(buffer, byteOffset + from * BYTES_PER_ELEMENT, length), to);
  }
};

/** Only Node's own `Buffer` will do. Deno's `fill` is a loop over bytes. */
const NodeBuffer = "Deno" in globalThis ? undefined : builtin("buffer")?.Buffer;

/** In shared memory, a loop beats `copyLongInNode` up to this length. */
const SHORT_SHARED_STRETCH = 128;

/**
 * On shared memory, V8's `set` copies a word or even a byte at a time. Node's `fill`, given a
 * pattern as long as the range, is a plain `memcpy` and three times as fast.
 */
const copyLongInNode: CopyStretches = (
  source,
  from,
  fromStep,
  target,
  to,
  toStep,
  length,
  count,
) => {
  const { buffer, byteOffset, BYTES_PER_ELEMENT: unitBytes } = source;
  const Bytes = NodeBuffer as BufferConstructor;
  const targetBytes = Bytes.from(target.buffer, target.byteOffset, target.byteLength);
  for (; count > 0; count--, from += fromStep, to += toStep) {
    const stretch = new Uint8Array(buffer, byteOffset + from * unitBytes, length * unitBytes);
    targetBytes.fill(stretch, to * unitBytes, (to + length) * unitBytes);
  }
};

const CACHE_LINE_BYTES = 64;
/** In a buffer this large, short stretches that lie apart each miss the processor's caches. */
const LEAST_UNCACHED_BYTES = 8 << 20;
/** The processor fetches ahead by itself along a longer stretch. */
const MOST_PREFETCHED_BYTES = 2 * CACHE_LINE_BYTES;
/** So many short stretches stay in the nearest cache between their fetch and their copy. */
const STRETCHES_PER_FETCH = 64;

/** Keeps the compiler from removing the reads of `prefetch`. */
const prefetched = /* @__PURE__ */ new Uint8Array(1);

/**
 * Reads one byte of each cache line of some stretches. The processor waits for all these misses at
 * once, where a copy would meet them one after another.
 */
function prefetch(bytes: Uint8Array, start: number, step: number, length: number, count: number) {
  let seen = 0;
  for (; count > 0; count--, start += step) {
    for (let index = 0; index < length; index += CACHE_LINE_BYTES) seen |= bytes[start + index];
    seen |= bytes[start + length - 1];
  }
  prefetched[0] = seen;
}

/** The same number, held as an integer if it fits one, so that loops do no float arithmetic. */
function asSmallInteger(number: number): number {
  return (number | 0) === number ? number | 0 : number;
}

/** `repeat` is `scatter` that puts the first stretch of the packed elements in every place. */
type Direction = "scatter" | "gather" | "repeat";

function move(
  direction: Direction,
  packedBytes: Uint8Array,
  runs: Runs,
  spreadBytes: Uint8Array,
  elementSize: number,
): void {
  const [packed, spread] = asUnits(elementSize, [packedBytes, spreadBytes]);
  const unitBytes = packed.BYTES_PER_ELEMENT;
  const unitsPerElement = elementSize / unitBytes;
  const isUncached = spreadBytes.length >= LEAST_UNCACHED_BYTES;
  const copyIfShort = unitBytes === 4 ? copyShortInt32 : copyShort;
  const usesNode = NodeBuffer !== undefined && isShared(spreadBytes);
  const copyIfLong = usesNode ? copyLongInNode : copyLong;
  const shortStretch = usesNode ? SHORT_SHARED_STRETCH : SHORT_STRETCH;
  let position = 0;
  for (let run = 0; run < runs.length; run += WORDS_PER_RUN) {
    const start = asSmallInteger(runs[run] * unitsPerElement);
    const length = asSmallInteger(runs[run + 1] * unitsPerElement);
    const count = asSmallInteger(runs[run + 2]);
    const step = asSmallInteger(runs[run + 3] * unitsPerElement);
    const packedStep = direction === "repeat" ? 0 : length;
    const copy = length <= shortStretch ? copyIfShort : copyIfLong;
    const areShortAndApart =
      length * unitBytes <= MOST_PREFETCHED_BYTES && Math.abs(step) * unitBytes > CACHE_LINE_BYTES;
    if (direction !== "gather") {
      copy(packed, position, packedStep, spread, start, step, length, count);
    } else if (isUncached && areShortAndApart) {
      for (let done = 0; done < count; done += STRETCHES_PER_FETCH) {
        const from = start + done * step;
        const some = Math.min(count - done, STRETCHES_PER_FETCH);
        prefetch(spreadBytes, from * unitBytes, step * unitBytes, length * unitBytes, some);
        copy(spread, from, step, packed, position + done * length, length, length, some);
      }
    } else {
      copy(spread, start, step, packed, position, length, length, count);
    }
    position += packedStep * count;
  }
}

/** Copies packed elements to their places in `result`. */
export function scatter(packed: Uint8Array, runs: Runs, result: Uint8Array, size: number): void {
  move("scatter", packed, runs, result, size);
}

/** Packs elements from their places in `value`. */
export function gather(value: Uint8Array, runs: Runs, packed: Uint8Array, size: number): void {
  move("gather", packed, runs, value, size);
}

/** Fills `target` with copies of `element`, and returns it. */
export function repeatElement(element: Uint8Array, target: Uint8Array): Uint8Array {
  if (target.length > 0) target.set(element);
  for (let filled = element.length; filled < target.length; filled *= 2) {
    target.copyWithin(filled, 0, filled);
  }
  return target;
}

/** Puts `element` in each place of `result`. */
export function fillPlaces(element: Uint8Array, runs: Runs, result: Uint8Array): void {
  const mostLength = Math.ceil(MOST_PATTERN_BYTES / element.length);
  const shortRuns: number[] = [];
  let longest = 0;
  for (let run = 0; run < runs.length; run += WORDS_PER_RUN) {
    const length = runs[run + 1];
    longest = Math.max(longest, Math.min(length, mostLength));
    for (let done = 0; done < length; done += mostLength) {
      const shortLength = Math.min(length - done, mostLength);
      shortRuns.push(runs[run] + done, shortLength, runs[run + 2], runs[run + 3]);
    }
  }
  const pattern = repeatElement(element, new Uint8Array(longest * element.length));
  move("repeat", pattern, shortRuns, result, element.length);
}

/** Visits each place, in the order of the packed elements. */
export function forEachPlace(runs: Runs, visit: (place: number) => void): void {
  for (let run = 0; run < runs.length; run += WORDS_PER_RUN) {
    for (let stretch = 0; stretch < runs[run + 2]; stretch++) {
      const start = runs[run] + stretch * runs[run + 3];
      for (let index = 0; index < runs[run + 1]; index++) visit(start + index);
    }
  }
}

export function countPlaces(runs: Runs): number {
  let count = 0;
  for (let run = 0; run < runs.length; run += WORDS_PER_RUN) count += runs[run + 1] * runs[run + 2];
  return count;
}

/** The runs of `count` stretches at even distances, as of one field in a list of records. */
export function singleRun(run: {
  start: number;
  length: number;
  count: number;
  step: number;
}): Runs {
  return [run.start, run.length, run.count, run.step];
}
