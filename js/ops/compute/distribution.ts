// Histograms and quantiles. Each pass over the values is a reduction to one cell of counts.
import { neverAborted } from "../../base/abort.js";
import { type Progress, progressCounter } from "../../base/concurrent.js";
import { refuse, show, ZarrError } from "../../base/errors.js";
import { parseSize, type Size } from "../../base/settings.js";
import { product, wholeBox } from "../../base/shape.js";
import { orderKeyBits, valueOfOrderKey } from "../../core/order-keys.js";
import type { ReductionSpec } from "../../core/types.js";
import { type DataType, isList } from "../../model/dtype.js";
import { type Operand, shapeOf } from "../../model/expression.js";
import { ComputeBudget, DEFAULT_COMPUTE_BYTES } from "../../runtime/compute-budget.js";
import { planBlocks } from "./block-plan.js";
import { allOf } from "./ranges.js";
import { Reduction } from "./reduction.js";

/** The options of `quantile`, which `histogram` takes too. */
export interface QuantileOptions {
  /** Limits the memory that the computation holds at once. The default is 512 MB. */
  maxMem?: Size;
  signal?: AbortSignal;
  /**
   * Is called as the work advances. It counts blocks of chunks, over every pass through the data.
   */
  onProgress?: (progress: Progress) => void;
}

/** The options of `histogram`. */
export interface HistogramOptions extends QuantileOptions {
  /** The number of bins of equal width, or a list of the edges of all bins. The default is 256. */
  bins?: number | ArrayLike<number>;
  /**
   * The lower edge of the first bin and the upper edge of the last. By default they are the least
   * and the greatest value, which takes one more pass through the data.
   */
  range?: readonly [number, number];
}

/**
 * The result of `histogram`. As in NumPy, each bin includes its lower edge, and the last bin also
 * includes its upper edge.
 */
export interface Histogram {
  /** How many values fall in each bin. */
  counts: Float64Array;
  /** The edges of the bins, in ascending order. There is one more edge than there are bins. */
  edges: Float64Array;
}

const MOST_BINS = 1_000_000;
const MOST_QUANTILES = 10_000;
/** A pass of a quantile has at most 2 to the power of this many counts. */
const MOST_TALLY_BITS = 18;
const MOST_DIGIT_BITS = 16;

type Pass = (method: Omit<ReductionSpec, "dtypeJson" | "skipsNan">) => Promise<Float64Array>;

/** A misspelt option, or one of NumPy's that is not here, would change a result unnoticed. */
function checkOptions(name: string, options: unknown, ownNames: string[]): void {
  const known = [...ownNames, "maxMem", "signal", "onProgress"];
  if (typeof options !== "object" || isList(options)) {
    refuse(`${name} takes an object with any of ${known.join(", ")}, not ${show(options)}`);
  }
  for (const [key, value] of Object.entries(options ?? {})) {
    if (value === undefined || known.includes(key)) continue;
    refuse(`${name} has no option ${show(key)}; it has ${known.join(", ")}`);
  }
}

/** Gives a function that goes through all the values once, and returns the words of its cell. */
async function passesOver(
  values: Operand,
  passCount: number,
  options: QuantileOptions,
): Promise<Pass> {
  const { maxMem = DEFAULT_COMPUTE_BYTES, signal = neverAborted(), onProgress } = options;
  const computeBudget = new ComputeBudget(parseSize(maxMem, "maxMem"), { mayRepeat: false });
  const shape = shapeOf(values.expression);
  const plan = await planBlocks([values], shape, signal);
  const binnings = shape.map((length) => ({ count: 1, width: length || 1 }));
  const blockCounts = shape.map((length, axis) =>
    length === 0 ? 0 : Math.ceil((length + plan.chunkGrain.phase[axis]) / plan.blockShape[axis]),
  );
  const onSteps = progressCounter(passCount * product(blockCounts), onProgress);
  const box = wholeBox(shape.map(() => 1));
  return async (method) => {
    const reduction = new Reduction(plan, binnings, {
      ...method,
      skipsNan: true,
      dtypeJson: '"float64"',
    });
    const cell = await reduction.cellsOf(box, {
      signal,
      computeBudget,
      onSteps,
      wanted: allOf(box),
    });
    return new Float64Array(cell.buffer);
  };
}

/** NumPy's `linspace`. It works in the precision of its ends, so `round` follows every step. */
function evenEdges([least, greatest]: number[], count: number, round: (value: number) => number) {
  const margin = least === greatest ? 0.5 : 0;
  const first = round(least - margin);
  const last = round(greatest + margin);
  const step = round(round(last - first) / count);
  return Float64Array.from({ length: count + 1 }, (_, index) =>
    index === count ? last : round(round(index * step) + first),
  );
}

function checkedEdges(given: ArrayLike<unknown>): Float64Array {
  const edges = Float64Array.from(given as ArrayLike<number>, Number);
  const ascend = edges.every((edge, index) => edge >= (edges[index - 1] ?? -Infinity));
  if (edges.length < 2 || !ascend) refuse(`the edges of bins must ascend, unlike ${show(given)}`);
  return edges;
}

function checkBinsAndRange(
  bins: number | ArrayLike<number>,
  range: HistogramOptions["range"],
): void {
  const count = isList(bins) ? bins.length - 1 : (bins as number);
  if (!Number.isInteger(count) || count < 1) {
    refuse(`bins must be a count above 0, or a list of edges, not ${show(bins)}`);
  }
  if (count > MOST_BINS) {
    throw new ZarrError("LIMIT_EXCEEDED", `a histogram may have at most ${MOST_BINS} bins`);
  }
  if (range === undefined) return;
  const isValid = isList(range) && range.length === 2 && range.every(Number.isFinite);
  if (!isValid || range[0] > range[1]) {
    refuse(`range must be two finite numbers, the lesser first, not ${show(range)}`);
  }
}

/** Counts the values in each bin, leaving out NaN. It needs the full build. */
export async function histogram(values: Operand, options: HistogramOptions): Promise<Histogram> {
  checkOptions("histogram", options, ["bins", "range"]);
  const { bins = 256, range } = options;
  checkBinsAndRange(bins, range);
  const pass = await passesOver(values, range || isList(bins) ? 1 : 2, options);
  const findRange = async (): Promise<number[]> => {
    const found = Array.from(await pass({ method: "range" }));
    if (Number.isNaN(found[0])) return [0, 1];
    return found.every(Number.isFinite)
      ? found
      : refuse("the values are not all finite; give a range");
  };
  const round = values.dtype.name === "float32" ? Math.fround : Number;
  let edges: Float64Array;
  if (isList(bins)) edges = checkedEdges(bins);
  else if (range) edges = evenEdges([...range], bins as number, Number).map(round);
  else edges = evenEdges(await findRange(), bins as number, round);
  return { counts: await pass({ method: "histogram", edges }), edges };
}

/** A value that is looked for: the known bits of its key, and its rank among such keys. */
interface Search {
  prefix: bigint;
  rank: number;
}

/** Finds each search's next digit, from the counts of the digits that follow each prefix. */
function narrow(
  searches: Search[],
  counts: Float64Array,
  prefixes: bigint[],
  digitBits: number,
): void {
  const digitCount = 2 ** digitBits;
  const starts = new Map(prefixes.map((prefix, index) => [prefix, index * digitCount]));
  for (const search of searches) {
    const start = starts.get(search.prefix) as number;
    let digit = 0;
    while (digit < digitCount && search.rank >= counts[start + digit]) {
      search.rank -= counts[start + digit];
      digit++;
    }
    if (digit === digitCount) {
      throw new ZarrError("NOT_FOUND", "the values changed while their quantiles were being found");
    }
    search.prefix = (search.prefix << BigInt(digitBits)) + BigInt(digit);
  }
}

/** NumPy's linear interpolation, which takes the difference in the values' own type. */
function interpolate(low: number, high: number, fraction: number, dtype: DataType): number {
  if (low === high || fraction === 0) return low;
  const difference = dtype.name === "float32" ? Math.fround(high - low) : high - low;
  return fraction < 0.5 ? low + difference * fraction : high - difference * (1 - fraction);
}

/** The lengths of the digits of a key. Only the first has just one prefix to count by. */
function digitLengths(keyBits: number, searchCount: number): number[] {
  const laterBits = Math.min(MOST_TALLY_BITS - Math.ceil(Math.log2(searchCount)), MOST_DIGIT_BITS);
  const lengths = [Math.min(keyBits, MOST_DIGIT_BITS)];
  for (let left = keyBits - lengths[0]; left > 0; left -= laterBits) {
    lengths.push(Math.min(left, laterBits));
  }
  return lengths;
}

/**
 * The values on either side of each quantile are found by their sorted keys, a digit in each pass.
 * Only counts are held, however many values there are. It needs the full build.
 */
export async function quantiles(
  values: Operand,
  given: unknown,
  options: QuantileOptions,
): Promise<number[]> {
  checkOptions("quantile", options, []);
  const shares = isList(given) ? Array.from(given) : [given];
  const isShare = (share: unknown): share is number =>
    typeof share === "number" && share >= 0 && share <= 1;
  if (!shares.every(isShare)) refuse(`quantiles must be numbers from 0 to 1, not ${show(given)}`);
  if (shares.length > MOST_QUANTILES) {
    throw new ZarrError("LIMIT_EXCEEDED", `at most ${MOST_QUANTILES} quantiles are found at once`);
  }
  if (shares.length === 0) return [];
  const { dtype } = values;
  const lengths = digitLengths(orderKeyBits(dtype), 2 * shares.length);
  const pass = await passesOver(values, lengths.length, options);

  let places: number[] = [];
  let searches: Search[] = [{ prefix: 0n, rank: 0 }];
  let prefixBits = 0;
  for (const digitBits of lengths) {
    const prefixes = [...new Set(searches.map(({ prefix }) => prefix))].sort((a, b) =>
      a < b ? -1 : 1,
    );
    const counts = await pass({ method: "digits", digits: { prefixes, prefixBits, digitBits } });
    if (prefixBits === 0) {
      const total = counts.reduce((sum, count) => sum + count, 0);
      if (total === 0) return shares.map(() => Number.NaN);
      places = shares.map((share) => share * (total - 1));
      const ranks = places.flatMap((place) => [Math.floor(place), Math.ceil(place)]);
      searches = ranks.map((rank) => ({ prefix: 0n, rank }));
    }
    narrow(searches, counts, prefixes, digitBits);
    prefixBits += digitBits;
  }
  const found = searches.map(({ prefix }) => valueOfOrderKey(dtype, prefix));
  return places.map((place, index) =>
    interpolate(found[2 * index], found[2 * index + 1], place % 1, dtype),
  );
}
