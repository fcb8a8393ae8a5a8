// Seeded generators of arrays and selections.

export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  const list = (length, make) => Array.from({ length }, (_, at) => make(at));
  return {
    int,
    list,
    chance: (odds) => next() < odds,
    pick: (items) => items[int(0, items.length - 1)],
  };
}

/** Options for createArray, over every kind of layout. */
export function randomLayout(random, rank = random.int(1, 4)) {
  const shape = random.list(rank, () => random.int(1, rank > 2 ? 6 : 12));
  const chunks = random.list(rank, () => random.int(1, 5));
  const order = random
    .list(rank, (axis) => [random.int(0, 99), axis])
    .sort((a, b) => a[0] - b[0])
    .map(([, axis]) => axis);
  const transpose = { name: "transpose", configuration: { order } };
  const shards = chunks.map((length) => length * random.int(1, 3));
  const shard = (chunk_shape, codecs, index_location = "end") => ({
    name: "sharding_indexed",
    configuration: { chunk_shape, codecs, index_location },
  });
  const compressor = random.pick([null, "zstd", "blosc", "gzip", "lz4"]);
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
    {
      chunks: shards,
      codecs: [
        transpose,
        shard(
          order.map((axis) => chunks[axis]),
          [transpose],
          "start",
        ),
      ],
    },
    {
      chunks: shards,
      codecs: [
        shard(chunks, [
          shard(
            chunks.map(() => 1),
            [],
          ),
        ]),
      ],
    },
    { chunks: shards, codecs: [shard(chunks, ["zstd"]), "crc32c"] },
  ]);
  return { shape, ...layout };
}

/** A selection as the model takes it: an entry for each group of axes. */
export function randomSelection(random, shape) {
  const entries = [];
  for (let axis = 0; axis < shape.length; axis++) {
    const length = shape[axis];
    const index = (of = length) => random.int(-of, of - 1);
    const bound = () => (random.chance(0.3) ? null : random.int(-length - 2, length + 2));
    const spanned = shape.slice(axis, axis + random.int(1, 3));
    const kind = spanned.includes(0)
      ? "slice"
      : random.pick(["index", "all", "slice", "slice", "list", "booleans", "mask", "points"]);
    if (kind === "index") entries.push(index());
    if (kind === "all") entries.push(null);
    if (kind === "slice")
      entries.push({ slice: [bound(), bound(), random.pick([null, 1, 2, 3, 7, -1, -2, -5])] });
    if (kind === "list") entries.push(random.list(random.int(0, 8), () => index()));
    if (kind === "booleans") entries.push(random.list(length, () => random.chance(0.7)));
    if (kind === "mask")
      entries.push({
        shape: spanned,
        mask: random.list(
          spanned.reduce((a, b) => a * b),
          () => random.chance(0.8),
        ),
      });
    if (kind === "points")
      entries.push({ points: random.list(random.int(1, 9), () => spanned.map((of) => index(of))) });
    if (kind === "mask" || kind === "points") axis += spanned.length - 1;
  }
  return entries;
}
