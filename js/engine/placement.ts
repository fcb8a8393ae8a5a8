// Moves packed elements to and from their places in a result or value, following the core's runs:
// `start, length, count, step` for each, in elements.

/** Up to this many words, a loop beats making a view for `set`. Views are cheaper in Chromium than in Node 20. */
const SHORT_RUN = "process" in globalThis ? 64 : 24;

type Words = Uint8Array | Uint16Array | Int32Array;

function views(size: number, ...buffers: Uint8Array[]): Words[] {
  const alignment = buffers.reduce((all, bytes) => all | bytes.byteOffset, size);
  if (alignment % 2) return buffers;
  const View = alignment % 4 ? Uint16Array : Int32Array;
  const length = (bytes: Uint8Array): number => Math.floor(bytes.length / View.BYTES_PER_ELEMENT);
  return buffers.map(
    (bytes) => new View(bytes.buffer as ArrayBuffer, bytes.byteOffset, length(bytes)),
  );
}

/** Copies `count` stretches of `length` words. */
type Copy = (
  source: Words,
  from: number,
  fromStep: number,
  target: Words,
  to: number,
  toStep: number,
  length: number,
  count: number,
) => void;

// Int32Array has a loop to itself, because one that has seen several array types runs several times slower.
const copyInt32: Copy = (source, from, fromStep, target, to, toStep, length, count) => {
  for (; count > 0; count--, from += fromStep, to += toStep) {
    let at = 0;
    for (; at + 4 <= length; at += 4) {
      const a = source[from + at];
      const b = source[from + at + 1];
      const c = source[from + at + 2];
      const d = source[from + at + 3];
      target[to + at] = a;
      target[to + at + 1] = b;
      target[to + at + 2] = c;
      target[to + at + 3] = d;
    }
    for (; at < length; at++) target[to + at] = source[from + at];
  }
};

const copyNarrow: Copy = (source, from, fromStep, target, to, toStep, length, count) => {
  for (; count > 0; count--, from += fromStep, to += toStep) {
    for (let at = 0; at < length; at++) target[to + at] = source[from + at];
  }
};

const copyLong: Copy = (source, from, fromStep, target, to, toStep, length, count) => {
  // The constructor is quicker than `subarray`, which first looks up the species.
  const { buffer, byteOffset, BYTES_PER_ELEMENT: width } = source;
  const View = source.constructor as new (
    buffer: ArrayBufferLike,
    offset: number,
    length: number,
  ) => Words;
  for (; count > 0; count--, from += fromStep, to += toStep)
    target.set(new View(buffer, byteOffset + from * width, length), to);
};

/** The same number, as an integer where it is one, so that the loops do no floating-point arithmetic. */
const small = (number: number): number => ((number | 0) === number ? number | 0 : number);

function move(
  packed: Uint8Array,
  runs: ArrayLike<number>,
  spread: Uint8Array,
  size: number,
  outwards: boolean,
  advance = 1,
): void {
  const [packedWords, spreadWords] = views(size, packed, spread);
  const scale = size / packedWords.BYTES_PER_ELEMENT;
  const copyShort = packedWords.BYTES_PER_ELEMENT === 4 ? copyInt32 : copyNarrow;
  for (let run = 0, at = 0; run < runs.length; run += 4) {
    const start = small(runs[run] * scale);
    const length = small(runs[run + 1] * scale);
    const count = small(runs[run + 2]);
    const step = small(runs[run + 3] * scale);
    const copy = length <= SHORT_RUN ? copyShort : copyLong;
    if (outwards) copy(packedWords, at, length * advance, spreadWords, start, step, length, count);
    else copy(spreadWords, start, step, packedWords, at, length, length, count);
    at += length * count * advance;
  }
}

/** Copies packed elements of `size` bytes to their places in `result`. */
export function scatter(
  packed: Uint8Array,
  runs: ArrayLike<number>,
  result: Uint8Array,
  size: number,
): void {
  move(packed, runs, result, size, true);
}

/** Packs elements of `size` bytes from their places in `value`. */
export function gather(
  value: Uint8Array,
  runs: ArrayLike<number>,
  packed: Uint8Array,
  size: number,
): void {
  move(packed, runs, value, size, false);
}

/** Fills `target` with copies of `element`. */
export function repeat(element: Uint8Array, target: Uint8Array): Uint8Array {
  if (target.length > 0) target.set(element);
  for (let done = element.length; done < target.length; done *= 2) target.copyWithin(done, 0, done);
  return target;
}

/** Puts `element` in each place of `result`. */
export function fillPlaces(element: Uint8Array, runs: ArrayLike<number>, result: Uint8Array): void {
  const [pieces, most] = [[] as number[], Math.ceil(65536 / element.length)];
  let longest = 0;
  for (let run = 0; run < runs.length; run += 4) {
    longest = Math.max(longest, Math.min(runs[run + 1], most));
    for (let done = 0; done < runs[run + 1]; done += most)
      pieces.push(
        runs[run] + done,
        Math.min(runs[run + 1] - done, most),
        runs[run + 2],
        runs[run + 3],
      );
  }
  move(
    repeat(element, new Uint8Array(longest * element.length)),
    pieces,
    result,
    element.length,
    true,
    0,
  );
}

/** Visits each place in packed order. */
export function eachPlace(runs: ArrayLike<number>, visit: (place: number) => void): void {
  for (let run = 0; run < runs.length; run += 4) {
    for (let index = 0, start = runs[run]; index < runs[run + 2]; index++, start += runs[run + 3]) {
      for (let at = 0; at < runs[run + 1]; at++) visit(start + at);
    }
  }
}
