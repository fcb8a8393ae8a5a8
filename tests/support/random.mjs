// Seeded generators of arrays and selections. A seed's results depend on the order of the draws.
import { sizeOf } from "./kit.mjs";

/**
 * A generator that gives the same draws for the same seed:
 * - `int(low, high)` is an integer in that range, with both ends included.
 * - `list(length, make)` is a list of `make(index)`.
 * - `chance(probability)` is true that share of the time.
 * - `pick(items)` is one of the items.
 */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);

  /** A number from 0 up to 1, by the Mulberry32 algorithm. */
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    int,
    list: (length, make) => Array.from({ length }, (_, index) => make(index)),
    chance: (probability) => next() < probability,
    pick: (items) => items[int(0, items.length - 1)],
  };
}

/** The axes 0 to `rank - 1` in a random order. */
export function randomAxisOrder(random, rank) {
  return random
    .list(rank, (axis) => ({ axis, sortKey: random.int(0, 99) }))
    .sort((a, b) => a.sortKey - b.sortKey)
    .map(({ axis }) => axis);
}

function shardingCodec(chunkShape, codecs, indexLocation = "end") {
  return {
    name: "sharding_indexed",
    configuration: { chunk_shape: chunkShape, codecs, index_location: indexLocation },
  };
}

/** Options for `createArray`, over every kind of layout. */
export function randomLayout(random, rank = random.int(1, 4)) {
  const maxLength = rank > 2 ? 6 : 12;
  const shape = random.list(rank, () => random.int(1, maxLength));
  const chunks = random.list(rank, () => random.int(1, 5));
  const order = randomAxisOrder(random, rank);
  const shards = chunks.map((length) => length * random.int(1, 3));
  const compressor = random.pick([null, "zstd", "blosc", "gzip", "lz4"]);

  const transpose = { name: "transpose", configuration: { order } };
  const transposedChunks = order.map((axis) => chunks[axis]);
  const singleElements = chunks.map(() => 1);
  const layout = random.pick([
    {
      zarrFormat: 2,
      chunks,
      compressor,
      order: random.pick(["C", "F"]),
      separator: random.pick(["/", "."]),
    },
    { chunks, compressor },
    { chunks, compressor, filters: [transpose] },
    { chunks, shards, compressor, filters: random.pick([[], [transpose]]) },
    // Shards that are transposed both outside and inside, with the index first.
    { chunks: shards, codecs: [transpose, shardingCodec(transposedChunks, [transpose], "start")] },
    // Shards within shards.
    { chunks: shards, codecs: [shardingCodec(chunks, [shardingCodec(singleElements, [])])] },
    // Shards with a checksum over the whole of each.
    { chunks: shards, codecs: [shardingCodec(chunks, ["zstd"]), "crc32c"] },
  ]);
  return { shape, ...layout };
}

/** An index within an axis, which may count from the end. */
const randomIndex = (random, length) => random.int(-length, length - 1);

/** A slice's start or stop, which may be left out or lie beyond the axis. */
const randomBound = (random, length) =>
  random.chance(0.3) ? null : random.int(-length - 2, length + 2);

/** Makers of each kind of entry. Masks and points span all of `lengths`, and others the first. */
const ENTRY_MAKERS = {
  index: (random, [length]) => randomIndex(random, length),
  all: () => null,
  slice(random, [length]) {
    const start = randomBound(random, length);
    const stop = randomBound(random, length);
    const step = random.pick([null, 1, 2, 3, 7, -1, -2, -5]);
    return { slice: [start, stop, step] };
  },
  list: (random, [length]) => random.list(random.int(0, 8), () => randomIndex(random, length)),
  booleans: (random, [length]) => random.list(length, () => random.chance(0.7)),
  mask: (random, lengths) => ({
    shape: lengths,
    mask: random.list(sizeOf(lengths), () => random.chance(0.8)),
  }),
  points(random, lengths) {
    const randomPoint = () => lengths.map((length) => randomIndex(random, length));
    return { points: random.list(random.int(1, 9), randomPoint) };
  },
};

/** Slices are listed twice, so that they are drawn twice as often. */
const ENTRY_KINDS = ["index", "all", "slice", "slice", "list", "booleans", "mask", "points"];

/** A selection of an array of this shape, in the form that model.mjs describes. */
export function randomSelection(random, shape) {
  const entries = [];
  let axis = 0;
  while (axis < shape.length) {
    const lengths = shape.slice(axis, axis + random.int(1, 3));
    // An empty axis has no index to draw.
    const kind = lengths.includes(0) ? "slice" : random.pick(ENTRY_KINDS);
    entries.push(ENTRY_MAKERS[kind](random, lengths));
    axis += kind === "mask" || kind === "points" ? lengths.length : 1;
  }
  return entries;
}
